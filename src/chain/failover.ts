import { pause } from "../waiting.ts";
import type { ChainNode } from "./node.ts";

const RETURN_TO_FIRST_MS = 60_000;

/** Uses one node at a time: the first of the list while it works, else the next that does. */
export class Failover {
  private index = 0;
  private movedAt = 0;

  constructor(readonly nodes: readonly ChainNode[]) {}

  get current(): ChainNode {
    return this.nodes[this.index] as ChainNode;
  }

  /** Waits until some node may be asked. */
  async next(signal: AbortSignal): Promise<ChainNode> {
    if (Date.now() - this.movedAt > RETURN_TO_FIRST_MS) this.index = 0;
    if (this.current.fault && this.current.waitMs > 0) {
      const soonest = this.nodes.reduce((best, node) => (node.waitMs < best.waitMs ? node : best));
      this.moveTo(this.nodes.indexOf(soonest));
    }
    if (this.current.waitMs > 0) await pause(this.current.waitMs, signal);
    return this.current;
  }

  /** Leaves a node that answers but has nothing new. */
  moveOn(): void {
    this.moveTo((this.index + 1) % this.nodes.length);
  }

  private moveTo(index: number): void {
    this.index = index;
    this.movedAt = Date.now();
  }
}
