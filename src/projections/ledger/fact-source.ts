import { isDeepStrictEqual } from "node:util";
import { DecodeError, decodeOperations } from "../../events/decode.ts";
import type { AppliedOperation, Block, BlockRange, IndexedEvent, Production } from "../../events/event.ts";
import { mergeRanges } from "../../events/ranges.ts";
import type { BlockFacts, SignedFacts } from "../../ledger/facts.ts";
import { signedFactsOf } from "../../ledger/wire.ts";
import { readBatch } from "../../node/batch.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import { NodePool } from "../../node/pool/pool.ts";
import { readSignedBlocks, type SignedBlock } from "../../node/signed-blocks.ts";
import { readProduction, recordProduction } from "../../store/facts/production.ts";
import { readSignedFacts, recordSignedFacts } from "../../store/facts/transactions.ts";
import { readStoredBlocks } from "../../store/read/blocks.ts";
import type { Session } from "../../store/session.ts";
import { doubtSupplierOf } from "../../store/write/trust.ts";
import { type Read, readThroughPool } from "./pooled-reads.ts";

export interface Facts {
  /** From the start of the range, as far as all is known. */
  blocks: BlockFacts[];
  /** Why that is not all of the range. */
  lacks?: string;
}

/** Gives the ledger its blocks: from the store, and what is not stored yet from the nodes, once. */
export class FactSource {
  /** Blocks that the nodes have been asked for, and the time that took. */
  readonly fetched = { blocks: 0, ms: 0 };
  private readonly pool: NodePool;

  constructor(
    private readonly session: Session,
    private readonly nodes: readonly ChainNode[],
    chainId: string,
    private readonly signal: AbortSignal,
  ) {
    this.pool = new NodePool(nodes, chainId, signal);
  }

  /** The range must be stored and irreversible. */
  async read(range: BlockRange): Promise<Facts> {
    const [stored, production, signed] = await this.session.run((sql) =>
      Promise.all([readStoredBlocks(sql, range), readProduction(sql, range), readSignedFacts(sql, range)]),
    );
    await this.fetchProduction(stored, production);
    const hasTransactions = ({ events }: Block, index: number): boolean =>
      production[index]?.hasTransactions === true || events.some(({ trx_id }) => trx_id !== null);
    const mismatch = await this.fetchSigned(
      stored.filter((block, index) => !signed.has(block.number) && hasTransactions(block, index)),
      signed,
    );

    const blocks: BlockFacts[] = [];
    for (const [index, block] of stored.entries()) {
      const { number, time, events } = block;
      const facts = signed.get(number);
      if (number === mismatch) return { blocks, lacks: await this.doubt(number) };
      if (!production[index]) return { blocks, lacks: this.lacking(`the operations of block ${number}`) };
      if (!facts && hasTransactions(block, index))
        return { blocks, lacks: this.lacking(`get_block of block ${number}, for its fees`) };
      blocks.push({ number, time, events, production: production[index], signed: facts });
    }
    return { blocks };
  }

  /** For blocks that a catch-up or the first release stored. Their events stay as they are. */
  private async fetchProduction(stored: readonly Block[], production: (Production | undefined)[]): Promise<void> {
    const start = (stored[0] as Block).number;
    const found: BlockRange[] = [];
    const wanted = stored.filter((_, index) => !production[index]).map(({ number }) => number);
    await this.ask(wanted, true, async (order) => {
      // Each block with transactions is about to be compared with get_block.
      const { blocks, report } = await readBatch({ ...order, verify: "none" }, this.signal);
      for (const block of blocks) production[block.number - start] = block.production;
      if (blocks.length > 0) found.push({ first: order.range.first, last: order.range.first + blocks.length - 1 });
      return report;
    });
    for (const { first, last } of mergeRanges(found)) {
      const blocks = production.slice(first - start, last - start + 1) as Production[];
      await this.session.run((sql) => sql.batch(recordProduction(sql, first, blocks)));
    }
  }

  /** Returns the first block whose stored events are not those of its transactions. */
  private async fetchSigned(wanted: readonly Block[], signed: Map<number, SignedFacts>): Promise<number | undefined> {
    const stored = new Map(wanted.map((block) => [block.number, block]));
    const found = new Map<number, SignedFacts>();
    let mismatch = Number.POSITIVE_INFINITY;
    await this.ask([...stored.keys()], false, async (order, numbers) => {
      const { blocks, report } = await readSignedBlocks(order, numbers, this.signal);
      for (const [index, block] of blocks.entries()) {
        const number = numbers[index] as number;
        if (holdsSameEvents(stored.get(number) as Block, block)) found.set(number, signedFactsOf(block));
        else mismatch = Math.min(mismatch, number);
      }
      return report;
    });
    if (found.size > 0) await this.session.run((sql) => recordSignedFacts(sql, found));
    for (const [number, facts] of found) signed.set(number, facts);
    return Number.isFinite(mismatch) ? mismatch : undefined;
  }

  private async ask(numbers: number[], consecutive: boolean, read: Read): Promise<void> {
    if (numbers.length === 0 || this.nodes.length === 0) return;
    const startedAt = performance.now();
    await this.pool.lookFor(numbers.at(-1) as number);
    await readThroughPool(this.pool, numbers, { consecutive, read }, this.signal);
    this.fetched.blocks += numbers.length;
    this.fetched.ms += performance.now() - startedAt;
  }

  private async doubt(block: number): Promise<string> {
    const nodes = await this.session.run((sql) => doubtSupplierOf(sql, block));
    const what = nodes.length > 0 ? `all that was taken on the word of ${nodes.join(" and ")}` : "it";
    return `the stored events of block ${block} differ from its transactions, so ${what} is loaded again`;
  }

  private lacking(what: string): string {
    const faults = this.nodes.map(
      ({ lastFault, endpoint }) => `; node ${endpoint.name} ${lastFault?.message ?? "does not have it"}`,
    );
    return `it needs ${what}${faults.join("") || ", and BLURT_RPC_URL is not set"}`;
  }
}

function holdsSameEvents(
  { number, events }: Block,
  { transactions, transaction_ids, timestamp }: SignedBlock,
): boolean {
  const operations = transactions.flatMap(({ operations }, index) =>
    operations.map(
      (op): AppliedOperation => ({
        trx_id: transaction_ids[index] as string,
        block: number,
        trx_in_block: index,
        op_in_trx: 0,
        virtual_op: 0,
        timestamp,
        op,
      }),
    ),
  );
  // get_block has neither an operation's own time nor its place among the virtual ones.
  const comparable = (event: IndexedEvent): object => ({
    ...event,
    timestamp,
    block_seq: 0,
    extra: event.extra && JSON.parse(event.extra),
  });
  try {
    const signed = events.filter(({ trx_id }) => trx_id !== null);
    return isDeepStrictEqual(decodeOperations(operations).map(comparable), signed.map(comparable));
  } catch (error) {
    if (error instanceof DecodeError) return false;
    throw error;
  }
}
