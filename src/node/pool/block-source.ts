import type { Block, BlockRange } from "../../events/event.ts";
import { FatalError } from "../../runtime/errors.ts";
import { readBatch } from "../batch.ts";
import { NodeError } from "../rpc/fault.ts";
import { GrowingDeadline } from "./deadline.ts";
import { Failover } from "./failover.ts";
import type { ChainNode } from "./node.ts";

/** Reads irreversible blocks from whichever node works, for a command that must end. */
export class BlockSource {
  private readonly failover: Failover;
  private readonly deadline = new GrowingDeadline();
  private readonly irreversible = new Map<ChainNode, number>();

  constructor(
    private readonly nodes: readonly ChainNode[],
    private readonly chainId: string,
    private readonly giveUpMs: number,
    private readonly signal: AbortSignal,
  ) {
    this.failover = new Failover(nodes);
  }

  /** Blocks are compared with `get_block` where the node has it. With `verify` it must, and times are checked at the ends too. */
  async read(range: BlockRange, verify = false): Promise<Block[]> {
    const blocks: Block[] = [];
    let progressedAt = Date.now();
    while (range.first + blocks.length <= range.last) {
      const node = await this.failover.next(this.signal);
      this.signal.throwIfAborted();
      const first = range.first + blocks.length;
      try {
        const read = await this.readFrom(node, { first, last: range.last }, verify);
        if (blocks.push(...read) > first - range.first) progressedAt = Date.now();
      } catch (error) {
        if (!(error instanceof NodeError)) throw error;
        node.fail(error.fault);
      }
      const hopeless = this.nodes.every(({ fault }) => fault?.kind === "unsupported" || fault?.kind === "filtering");
      if (hopeless || Date.now() - progressedAt > this.giveUpMs) {
        throw new FatalError(`no node can supply block ${first}; node ${node.endpoint.name} ${node.fault?.message}`);
      }
    }
    return blocks;
  }

  private async readFrom(node: ChainNode, range: BlockRange, verify: boolean): Promise<Block[]> {
    if (node.fault || (this.irreversible.get(node) ?? 0) < range.last) {
      const { irreversible } = await node.inspect(this.chainId, this.signal);
      this.irreversible.set(node, irreversible);
      if (irreversible < range.last)
        throw new NodeError("unavailable", `is irreversible only to block ${irreversible}`);
    }
    const order = this.deadline.extend(node.order(range));
    const { blocks, report } = await readBatch(
      verify ? { ...order, verify: "strict", withNeighbours: true } : { ...order, verify: "all" },
      this.signal,
    );
    node.learn(report);
    this.deadline.learn(order, report);
    return blocks;
  }
}
