import { pause } from "../../runtime/waiting.ts";
import { NodeError } from "../rpc/fault.ts";
import type { ChainNode } from "./node.ts";

const RETURN_TO_FIRST_MS = 60_000;
const SURVEY_MS = 10_000;
// More than sound nodes differ by, a survey apart.
const LAGGING_BLOCKS = 20;

/** Uses one node at a time: the first of the list while it works and keeps up, else the next that does. */
export class Failover {
  private index = 0;
  private movedAt = 0;
  private surveyedAt = 0;
  /** The last irreversible block of each node that answered when it was last asked. */
  private readonly heights = new Map<ChainNode, number>();

  constructor(readonly nodes: readonly ChainNode[]) {}

  get current(): ChainNode {
    return this.nodes[this.index] as ChainNode;
  }

  /** Waits until some node may be asked. */
  async next(signal: AbortSignal): Promise<ChainNode> {
    if (Date.now() - this.movedAt > RETURN_TO_FIRST_MS) this.index = 0;
    // A node that is ahead but hangs would cost a whole deadline at every step.
    for (const node of this.nodes) if (Date.now() - node.timedOutAt < RETURN_TO_FIRST_MS) this.heights.delete(node);
    if (this.lags(this.current))
      this.moveTo(this.nodes.findIndex((node) => this.heights.has(node) && !this.lags(node)));
    if (this.current.fault && this.current.waitMs > 0) {
      const soonest = this.nodes.reduce((best, node) => (node.waitMs < best.waitMs ? node : best));
      this.moveTo(this.nodes.indexOf(soonest));
    }
    if (this.current.waitMs > 0) await pause(this.current.waitMs, signal);
    return this.current;
  }

  /** Now and then, and in the background, asks every node how far it is. */
  survey(chainId: string, signal: AbortSignal): void {
    if (this.nodes.length === 1 || Date.now() - this.surveyedAt < SURVEY_MS) return;
    this.surveyedAt = Date.now();
    for (const node of this.nodes.filter((node) => !node.cooling)) {
      node.inspect(chainId, signal).then(
        ({ irreversible }) => this.heights.set(node, irreversible),
        (error) => {
          this.heights.delete(node);
          if (!(error instanceof NodeError || signal.aborted)) throw error;
        },
      );
    }
  }

  /** Leaves a node that answers but has nothing new. */
  moveOn(): void {
    this.moveTo((this.index + 1) % this.nodes.length);
  }

  private lags(node: ChainNode): boolean {
    return (this.heights.get(node) ?? Number.POSITIVE_INFINITY) < Math.max(...this.heights.values()) - LAGGING_BLOCKS;
  }

  private moveTo(index: number): void {
    this.index = index;
    this.movedAt = Date.now();
  }
}
