import type { BatchOrder, BatchReport } from "../../chain/batch.ts";
import type { ChainNode } from "../../chain/node.ts";
import type { BlockRange } from "../../events/event.ts";

const CELL_BLOCKS = 1000;

/** Remembers roughly which blocks were taken on each node's word, for when a spot check catches it filtering. */
export class Suspects {
  private readonly cells = new Map<ChainNode, Set<number>>();
  private readonly caught = new Set<ChainNode>();

  /** Whether stored blocks are in doubt. */
  get any(): boolean {
    return [...this.caught].some((node) => this.cells.has(node));
  }

  learn(node: ChainNode, { range, verify }: BatchOrder, { delivered, fault }: BatchReport): void {
    if (fault?.kind === "filtering") this.caught.add(node);
    if (delivered === 0 || verify === "all") return;
    const cells = this.cells.get(node) ?? new Set();
    for (let cell = cellOf(range.first); cell <= cellOf(range.first + delivered - 1); cell++) cells.add(cell);
    this.cells.set(node, cells);
  }

  /** The doubtful blocks within the range, which are then forgotten. */
  take(range: BlockRange): BlockRange[] {
    const cells = new Set([...this.caught].flatMap((node) => [...(this.cells.get(node) ?? [])]));
    for (const node of this.caught) this.cells.delete(node);
    return [...cells]
      .sort((a, b) => a - b)
      .map((cell) => ({
        first: Math.max(range.first, cell * CELL_BLOCKS + 1),
        last: Math.min(range.last, (cell + 1) * CELL_BLOCKS),
      }));
  }
}

function cellOf(block: number): number {
  return Math.floor((block - 1) / CELL_BLOCKS);
}
