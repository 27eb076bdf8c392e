// The node's blocks beyond a ledger that stands still. They may be reversible, so nothing of them is stored.
import { decodeOperations } from "../events/decode.ts";
import type { Block, Production } from "../events/event.ts";
import { blockNumbers } from "../events/ranges.ts";
import { parseNodeTime } from "../events/time.ts";
import type { BlockFacts } from "../ledger/facts.ts";
import { signedFactsOf } from "../ledger/wire.ts";
import { type BatchReport, readBatch } from "../node/batch.ts";
import type { AnyNode } from "../node/pool/any-node.ts";
import type { ChainNode } from "../node/pool/node.ts";
import { NodeError } from "../node/rpc/fault.ts";
import type { ChainHead } from "../node/rpc/status.ts";
import { readSignedBlocks, type SignedBlock, signedOperationsOf } from "../node/signed-blocks.ts";

/** A block that the node does not list has its transactions, but no virtual operation, and a guess for its pay. */
export type AheadBlock = BlockFacts & { unlisted?: true };

export class Ahead {
  private blocks: AheadBlock[] = [];
  private at: ChainHead | undefined;

  constructor(private readonly node: AnyNode) {}

  /** From the block after `height` to `last`. `usualPay` is what a block's producer gets. */
  async read(height: number, last: number, chain: ChainHead, usualPay: number): Promise<AheadBlock[]> {
    const { at } = this;
    const isSameHead = at?.head === chain.head && at.properties.head_block_id === chain.properties.head_block_id;
    const kept = this.blocks.filter(
      ({ number }) => number > height && (isSameHead || number <= (at?.irreversible ?? 0)),
    );
    [this.blocks, this.at] = [kept[0]?.number === height + 1 ? kept : [], chain];
    for (let first = height + this.blocks.length + 1; first <= last; first = height + this.blocks.length + 1)
      this.blocks.push(
        ...(await this.node.use((node) => this.readSome(node, first, last, chain.irreversible, usualPay))),
      );
    return this.blocks.slice(0, Math.max(0, last - height));
  }

  private async readSome(
    node: ChainNode,
    first: number,
    last: number,
    irreversible: number,
    usualPay: number,
  ): Promise<AheadBlock[]> {
    const { signal } = this.node;
    await node.ask(async () => {}, signal);
    const order = node.order({ first, last });
    const listed = await readBatch({ ...order, verify: "none" }, signal);
    const isUnlisted =
      listed.blocks.length === 0 && first > irreversible && listed.report.fault?.kind === "unavailable";
    if (listed.blocks.length === 0 && !isUnlisted) return afterFault(node, listed.report);
    const numbers = isUnlisted ? blockNumbers(order.range) : listed.blocks.map(({ number }) => number);
    const signed = await readSignedBlocks(order, numbers, signal);
    if (signed.blocks.length === 0) return afterFault(node, signed.report);
    return signed.blocks.map((block, place) => ({
      ...(isUnlisted
        ? unlistedBlock(first + place, block, usualPay)
        : (listed.blocks[place] as Block & { production: Production })),
      signed: block.transactions.length > 0 ? signedFactsOf(block) : undefined,
    }));
  }
}

/** A batch that was too large is asked for again, smaller. */
function afterFault(node: ChainNode, report: BatchReport): [] {
  node.batchSize.learn(report);
  const { kind = "unavailable", message = "does not have its own newest blocks" } = report.fault ?? {};
  if (kind === "batch-refused" && report.asked > 1) return [];
  throw new NodeError(kind, message, report.fault);
}

function unlistedBlock(number: number, block: SignedBlock, producerVests: number): AheadBlock {
  return {
    number,
    time: parseNodeTime(block.timestamp) ?? 0,
    events: decodeOperations(signedOperationsOf(number, block)),
    production: { producer: block.witness, producerVests, hasTransactions: block.transactions.length > 0, hardfork: 0 },
    unlisted: true,
  };
}
