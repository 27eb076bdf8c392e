import { isDeepStrictEqual } from "node:util";
import { DecodeError, decodeOperations } from "../../events/decode.ts";
import type { Block, BlockRange, IndexedEvent, Production } from "../../events/event.ts";
import { mergeRanges } from "../../events/ranges.ts";
import type { BlockFacts, SignedFacts } from "../../ledger/facts.ts";
import { signedFactsOf } from "../../ledger/wire.ts";
import { readBatch } from "../../node/batch.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import { NodePool } from "../../node/pool/pool.ts";
import { readSignedBlocks, type SignedBlock, signedOperationsOf } from "../../node/signed-blocks.ts";
import { readProduction, recordProduction } from "../../store/facts/production.ts";
import { readSignedFacts, recordSignedFacts } from "../../store/facts/transactions.ts";
import { readFirstBlocks, weightOf } from "../../store/read/blocks.ts";
import type { Session } from "../../store/session.ts";
import { doubtSupplierOf } from "../../store/write/trust.ts";
import { type Read, readThroughPool } from "./pooled-reads.ts";

const PART_BLOCKS = 16_384;
/** One read holds events that weigh about this much at most, and so many transactions, unless one block has more. */
const MOST = 48_000;

export interface Facts {
  /** From the start of the range, as far as all is known. */
  blocks: BlockFacts[];
  /** Its events and transactions, by the memory that they take. */
  weight: number;
  /** Why that is not all of the range, unless the rest would have been too much for one read. */
  lacks?: string;
  /** Some history has been taken out of service for it. */
  doubted?: boolean;
}

/** Gives the ledger its blocks: from the store, and what is not stored yet from the nodes, once. */
export class FactSource {
  private readonly pool: NodePool;

  constructor(
    private readonly session: Session,
    private readonly nodes: readonly ChainNode[],
    private readonly chainId: string,
    private readonly signal: AbortSignal,
  ) {
    this.pool = new NodePool(nodes, chainId, signal);
  }

  /** The range must be stored and irreversible. */
  async read({ first, last }: BlockRange): Promise<Facts> {
    // In parts, so that the node works on one while the next is read from the store.
    const starts: number[] = [];
    for (let start = first; start <= last; start += PART_BLOCKS) starts.push(start);
    const reading = starts.map((start) =>
      this.readPart({ first: start, last: Math.min(last, start + PART_BLOCKS - 1) }, Math.ceil(MOST / starts.length)),
    );
    await Promise.allSettled(reading);
    const parts = await Promise.all(reading);
    const short = parts.findIndex(({ blocks }) => blocks.length < PART_BLOCKS);
    const blocks = (short < 0 ? parts : parts.slice(0, short + 1)).flatMap((part) => part.blocks);
    let weight = 0;
    for (const { events, signed } of blocks) weight += weightOf(events) + (signed?.transactions.length ?? 0);
    return { ...(parts.find(({ doubted }) => doubted) ?? parts[short]), blocks, weight };
  }

  private async readPart({ first, last }: BlockRange, most: number): Promise<Omit<Facts, "weight">> {
    const [stored, production, signed] = await this.session.run(async (sql) => {
      const blocks = await readFirstBlocks(sql, { first, last }, most);
      const range = { first, last: first + blocks.length - 1 };
      const [produced, known] = await Promise.all([readProduction(sql, range), readSignedFacts(sql, range, most)]);
      return [blocks.slice(0, known.last - first + 1), produced, known.signed] as const;
    });
    await this.fetchProduction(stored, production);
    const hasTransactions = ({ events }: Block, index: number): boolean =>
      production[index]?.hasTransactions === true || events.some(({ trx_id }) => trx_id !== null);
    const { mismatch, isFull } = await this.fetchSigned(
      stored.filter((block, index) => !signed.has(block.number) && hasTransactions(block, index)),
      signed,
      most,
    );

    const blocks: BlockFacts[] = [];
    for (const [index, block] of stored.entries()) {
      const { number, time, events } = block;
      const facts = signed.get(number);
      if (number === mismatch) return { blocks, lacks: await this.doubt(number), doubted: true };
      if (!production[index]) return { blocks, lacks: this.lacking(`the operations of block ${number}`) };
      if (!facts && hasTransactions(block, index))
        return isFull ? { blocks } : { blocks, lacks: this.lacking(`get_block of block ${number}, for its fees`) };
      blocks.push({ number, time, events, production: production[index], signed: facts });
    }
    return { blocks };
  }

  /** For blocks that a catch-up or the first release stored. Their events stay as they are. */
  private async fetchProduction(stored: readonly Block[], production: (Production | undefined)[]): Promise<void> {
    const start = (stored[0] as Block).number;
    const found: BlockRange[] = [];
    const wanted = stored.filter((_, index) => !production[index]).map(({ number }) => number);
    const read: Read = async (order) => {
      // Each block with transactions is about to be compared with get_block.
      const { blocks, report } = await readBatch({ ...order, verify: "none" }, this.signal);
      for (const block of blocks) production[block.number - start] = block.production;
      if (blocks.length > 0) found.push({ first: order.range.first, last: order.range.first + blocks.length - 1 });
      return report;
    };
    await this.ask(wanted, { consecutive: true, read });
    for (const { first, last } of mergeRanges(found)) {
      const blocks = production.slice(first - start, last - start + 1) as Production[];
      await this.session.run((sql) => sql.batch(recordProduction(sql, first, blocks)));
    }
  }

  /** Stops after `most` transactions. `mismatch` is the first block whose stored events are not those of its transactions, by any node's account. */
  private async fetchSigned(
    wanted: readonly Block[],
    signed: Map<number, SignedFacts>,
    most: number,
  ): Promise<{ mismatch?: number; isFull: boolean }> {
    const stored = new Map(wanted.map((block) => [block.number, block]));
    const found = new Map<number, SignedFacts>();
    const differences = new Map<number, number>();
    let transactions = 0;
    const enough = (): boolean => transactions > most;
    const read: Read = async (order, numbers) => {
      const { blocks, report } = await readSignedBlocks(order, numbers, this.signal);
      for (const [index, block] of blocks.entries()) {
        const number = numbers[index] as number;
        transactions += block.transactions.length;
        if (holdsSameEvents(stored.get(number) as Block, block)) found.set(number, signedFactsOf(block));
        else differences.set(number, (differences.get(number) ?? 0) + 1);
      }
      return report;
    };
    const disputed = (): number[] =>
      [...differences.keys()].filter((number) => !found.has(number)).sort((a, b) => a - b);
    await this.ask([...stored.keys()], { consecutive: false, read, enough });
    // One reply must not take history out of service: the fault may be the reply's.
    for (const node of this.nodes)
      if (disputed().length > 0)
        await this.ask(disputed(), { consecutive: false, read }, new NodePool([node], this.chainId, this.signal));
    if (found.size > 0) await this.session.run((sql) => recordSignedFacts(sql, found));
    for (const [number, facts] of found) signed.set(number, facts);
    return { mismatch: disputed().find((number) => (differences.get(number) as number) > 1), isFull: enough() };
  }

  private async ask(
    numbers: number[],
    reading: Parameters<typeof readThroughPool>[2],
    pool = this.pool,
  ): Promise<void> {
    if (numbers.length === 0 || this.nodes.length === 0) return;
    await pool.lookFor(numbers.at(-1) as number);
    await readThroughPool(pool, numbers, reading, this.signal);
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

function holdsSameEvents({ number, events }: Block, block: SignedBlock): boolean {
  const [operations, { timestamp }] = [signedOperationsOf(number, block), block];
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
