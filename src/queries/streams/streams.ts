import { invalid, RequestError } from "../../contract/errors.ts";
import { parseAccount, parseOpTypes, splitList } from "../../contract/request.ts";
import { parseAccounts } from "../../contract/watched.ts";
import type { Block, BlockRange, Position, WalletEvent } from "../../events/event.ts";
import { kindsOf } from "../../events/kinds.ts";
import { OP_TYPES, type OpType } from "../../events/operations.ts";
import { countBlocks } from "../../events/ranges.ts";
import { pause } from "../../runtime/waiting.ts";
import type { Queryable } from "../../store/connection.ts";
import { readStoredBlocks } from "../../store/read/blocks.ts";
import { readPage } from "../../store/read/pages.ts";
import type { Reader } from "../../store/read/reader.ts";
import { readWatchedEvents } from "../../store/read/watched-events.ts";
import { fitOneReply, MAX_EVENTS, readPageOfBlock } from "../chain/blocks.ts";
import { bulkSnapshot } from "../chain/bulk.ts";
import { CrowdedBlocks } from "../chain/crowded-blocks.ts";
import type { Feed } from "./feed.ts";

const CATCH_UP = { blocks: 50, events: 500 };
/** By so much, at most, a span of blocks grows or shrinks from one read to the next. */
const SPAN_FACTOR = 8;
const REPLY_FILL = 0.75;
/** Reading a typical block whole costs about as much as this many index look-ups. */
const LOOK_UPS_PER_BLOCK = 50;
const RETRY_MS = 500;

/** Runs one read within the API's limits. */
type Step = <T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>) => Promise<T>;

type StartRequest = { from?: number; lastEventId?: string };

interface Batch<Item> {
  items: Item[];
  next: Position;
}

/** Every event up to the end of this block has been sent. */
export interface Progress {
  completeBlock: number;
}

interface Reading<Item> {
  /** For a stream that must send each block whole. Any other takes a crowded block a page at a time. */
  crowded?: CrowdedBlocks;
  live(blocks: Block[], next: Position): Item[];
  past?(sql: Queryable, range: BlockRange, next: Position): Promise<Batch<Item>>;
  /** What follows each batch that ends with a whole block, even an empty one. */
  progress?(block: number): Item;
}

/** The id of what comes just before a position: a whole block, or one of its events. */
export function formatStreamId({ block, seq }: Position): string {
  return seq === 0 ? String(block - 1) : `${block}-${seq - 1}`;
}

/** An open stream. `start` is the id that comes just before its first message. */
export interface Stream<Item> {
  start: string;
  /** Ends only by an error, or when the signal aborts. */
  batches(signal: AbortSignal): AsyncIterable<readonly Item[]>;
}

/** Irreversible blocks and events in order, from any place on. A stream holds only its position, so it misses and repeats nothing. */
export class Streams {
  private readonly crowded = new CrowdedBlocks();

  constructor(
    private readonly reader: Reader,
    private readonly feed: Feed,
    private readonly step: Step,
    private readonly closing: AbortSignal,
    private readonly onFault: (error: unknown) => void,
  ) {}

  async openBlocks(request: StartRequest, opening: AbortSignal): Promise<Stream<Block>> {
    const start = await this.startOf(request, opening);
    if (start.seq > 0) throw invalid("last_event_id", "it is from a stream of events");
    return { start: formatStreamId(start), batches: (signal) => this.blocks(start.block, signal) };
  }

  async openEvents(
    request: StartRequest & { account?: string; opTypes?: string },
    opening: AbortSignal,
  ): Promise<Stream<WalletEvent>> {
    const accounts = request.account === undefined ? undefined : new Set([parseAccount(request.account)]);
    const types = parseOpTypes(splitList([request.opTypes ?? ""]), OP_TYPES);
    const start = await this.startOf(request, opening);
    return { start: formatStreamId(start), batches: (signal) => this.follow(start, eventsOf(accounts, types), signal) };
  }

  async openAccounts(
    request: StartRequest & { accounts: readonly string[]; opTypes?: string },
    opening: AbortSignal,
  ): Promise<Stream<WalletEvent | Progress>> {
    const accounts = new Set(parseAccounts(request.accounts));
    const types = parseOpTypes(splitList([request.opTypes ?? ""]), OP_TYPES);
    const start = await this.startOf(request, opening);
    const reading: Reading<WalletEvent | Progress> = {
      ...eventsOf(accounts, types),
      progress: (completeBlock) => ({ completeBlock }),
    };
    return { start: formatStreamId(start), batches: (signal) => this.follow(start, reading, signal) };
  }

  private async startOf({ from, lastEventId }: StartRequest, signal: AbortSignal): Promise<Position> {
    const [, block, seq] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(lastEventId?.trim() ?? "") ?? [];
    if (lastEventId && !block) throw invalid("last_event_id", "pass the id of a message, unchanged");
    const window = await this.reader.snapshot(async (_, read) => read, signal);
    let start = { block: Math.max(1, from ?? window.irreversible + 1), seq: 0 };
    if (block) start = seq ? { block: Number(block), seq: Number(seq) + 1 } : { block: Number(block) + 1, seq: 0 };
    requireServed(window, start);
    return start;
  }

  private blocks(first: number, signal: AbortSignal): AsyncGenerator<Block[]> {
    return this.follow({ block: first, seq: 0 }, { live: (blocks) => blocks, crowded: this.crowded }, signal);
  }

  private async *follow<Item>(start: Position, reading: Reading<Item>, signal: AbortSignal): AsyncGenerator<Item[]> {
    let moved = Promise.withResolvers<void>();
    const wake = (): void => moved.resolve();
    using held = new DisposableStack();
    held.use(this.feed.follow(wake));
    // A reader that has gone will not ask for the next batch, so it cannot be left to the generator to let go.
    for (const ending of [signal, this.closing]) {
      const end = (): void => {
        wake();
        held.dispose();
      };
      ending.addEventListener("abort", end);
      held.defer(() => ending.removeEventListener("abort", end));
    }
    for (let next = start, span = CATCH_UP.blocks; !signal.aborted; ) {
      if (this.closing.aborted) throw new RequestError("unavailable", "the server is stopping; connect again");
      if (next.block > this.feed.tip) {
        moved = Promise.withResolvers();
        await moved.promise;
        continue;
      }
      const blocks = this.feed.from(next.block);
      const batch =
        blocks.length > 0 ? batchOf(blocks, next, reading) : await this.readPast(next, span, reading, signal);
      // The blocks may have been too large for one statement.
      span = batch ? Math.min(2 * span, CATCH_UP.blocks) : 1;
      if (!batch) await pause(RETRY_MS, signal);
      if (batch && reading.progress && batch.next.block > next.block && batch.next.seq === 0)
        batch.items.push(reading.progress(batch.next.block - 1));
      next = batch?.next ?? next;
      if (batch?.items.length) yield batch.items;
    }
  }

  /** Undefined while the database is away or busy: a stream outlasts that. */
  private readPast<Item>(
    next: Position,
    span: number,
    reading: Reading<Item>,
    signal: AbortSignal,
  ): Promise<Batch<Item> | undefined> {
    const read = (within: AbortSignal): Promise<Batch<Item> | undefined> =>
      bulkSnapshot(
        this.reader,
        async (sql, window) => {
          requireServed(window, next);
          if (next.block > window.irreversible) return undefined;
          if (reading.past) return reading.past(sql, { first: next.block, last: window.irreversible }, next);
          return readBatch(sql, next, Math.min(span, window.irreversible - next.block + 1), reading);
        },
        within,
      );
    return this.step(signal, read).catch((error) => {
      if ((error as RequestError).reason === "incomplete") throw error;
      if (!(error instanceof RequestError)) this.onFault(error);
      return undefined;
    });
  }
}

/** The events of some accounts, or of all. */
function eventsOf(accounts: ReadonlySet<string> | undefined, types: readonly OpType[]): Reading<WalletEvent> {
  const live: Reading<WalletEvent>["live"] = (blocks, next) =>
    blocks.flatMap(({ number, events }) =>
      events.filter(
        (event) =>
          (!accounts || accounts.has(event.account)) &&
          types.includes(event.op_type) &&
          (number > next.block || event.block_seq >= next.seq),
      ),
    );
  const byBlock = { live };
  if (!accounts) return byBlock;
  const names = [...accounts];
  return { live, past: names.length === 1 ? pastOfOne(names[0] as string, types) : pastOfMany(names, types, byBlock) };
}

/** From the account's own index, however many blocks that spans. */
function pastOfOne(account: string, types: readonly OpType[]): Reading<WalletEvent>["past"] {
  return async (sql, { last }, next) => {
    const items = await readPage(
      sql,
      { first: 0, last },
      { account, types, from: next, oldestFirst: true, limit: CATCH_UP.events },
    );
    const end = items[CATCH_UP.events - 1];
    return { items, next: end ? { block: end.block_num, seq: end.block_seq + 1 } : { block: last + 1, seq: 0 } };
  };
}

/** From the accounts' own indexes, in spans of blocks that are sized to fill most of a reply. */
function pastOfMany(
  accounts: readonly string[],
  types: readonly OpType[],
  byBlock: Reading<WalletEvent>,
): Reading<WalletEvent>["past"] {
  const lookUps = accounts.length * types.flatMap(kindsOf).length;
  let span = Number.POSITIVE_INFINITY;
  return async (sql, range, next) => {
    const blocks = Math.min(span, countBlocks([range]));
    // This stands if the read fails, or finds too much.
    span = Math.ceil(blocks / SPAN_FACTOR);
    const lastBlock = next.block + blocks - 1;
    // A few blocks are cheaper to read whole.
    if (blocks === 1 || blocks <= Math.min(lookUps / LOOK_UPS_PER_BLOCK, CATCH_UP.blocks)) {
      const batch = await readBatch(sql, next, blocks, byBlock);
      span = 2 * blocks;
      return batch;
    }
    const items = await readWatchedEvents(sql, { accounts, types, from: next, lastBlock, most: MAX_EVENTS });
    if (!items) return { items: [], next };
    span = Math.ceil(blocks * Math.min(SPAN_FACTOR, (REPLY_FILL * MAX_EVENTS) / items.length));
    return { items, next: { block: lastBlock + 1, seq: 0 } };
  };
}

/** As many of `span` blocks as fit one reply; failing that, a page of the first, or all of it. */
async function readBatch<Item>(
  sql: Queryable,
  next: Position,
  span: number,
  reading: Reading<Item>,
): Promise<Batch<Item>> {
  const range = { first: next.block, last: next.block + span - 1 };
  if (span === 1 && !reading.crowded) {
    const page = await readPageOfBlock(sql, next);
    const batch = batchOf([page], next, reading);
    return page.nextSeq === undefined ? batch : { ...batch, next: { block: next.block, seq: page.nextSeq } };
  }
  if (await fitOneReply(sql, [range])) return batchOf(await readStoredBlocks(sql, range), next, reading);
  if (span === 1 && reading.crowded) return batchOf([await reading.crowded.read(sql, next.block)], next, reading);
  return readBatch(sql, next, Math.ceil(span / 4), reading);
}

function batchOf<Item>(blocks: Block[], next: Position, { live }: Reading<Item>): Batch<Item> {
  return { items: live(blocks, next), next: { block: next.block + blocks.length, seq: 0 } };
}

function requireServed(window: BlockRange, { block }: Position): void {
  if (block < window.first)
    throw new RequestError(
      "incomplete",
      `history incomplete: block ${block} is not served, the first is ${window.first}`,
    );
}
