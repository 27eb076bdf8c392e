import { invalid, RequestError } from "../../contract/errors.ts";
import { parseAccount, parseOpTypes, splitList } from "../../contract/request.ts";
import { parseAccounts } from "../../contract/watched.ts";
import type { Block, Position } from "../../events/event.ts";
import { OP_TYPES } from "../../events/operations.ts";
import type { IdentifiedEvent } from "../../proofs/event-ids.ts";
import { Garbage } from "../../runtime/memory.ts";
import { pause } from "../../runtime/waiting.ts";
import type { Reader } from "../../store/read/reader.ts";
import { MAX_EVENTS } from "../chain/blocks.ts";
import { bulkSnapshot, payerOf } from "../chain/bulk.ts";
import { CrowdedBlocks } from "../chain/crowded-blocks.ts";
import { FairLine } from "../fair-line.ts";
import type { Feed } from "./feed.ts";
import { type Batch, batchOf, eventsOf, MOST_BLOCKS, type Progress, type Reading, readBatch } from "./readings.ts";
import { type HeadOf, requireServed, type StartRequest, startOf } from "./start.ts";

/** A stream holds its batch until its reader has taken it. So those that are catching up share this many events. */
const EVENTS_HELD = { inAll: 2 * MAX_EVENTS, least: 8 };
const WEIGHT_PER_COLLECTION = 60_000;
const RETRY_MS = 500;

/** Runs one read within the API's limits. */
type Step = <T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>) => Promise<T>;

/** An open stream. `start` is the id of the place just before its first message. */
export interface Stream<Item> {
  start: string;
  /** Ends only by an error, or when the signal aborts. */
  batches(signal: AbortSignal): AsyncIterable<readonly Item[]>;
}

/** Irreversible blocks and events in order, from any place on. A stream holds only its position, so it misses and repeats nothing. */
export class Streams {
  private readonly crowded = new CrowdedBlocks();
  /** Streams wait here to catch up, and not in the places that the API has for requests. */
  private readonly line = new FairLine();
  private readonly garbage = new Garbage(WEIGHT_PER_COLLECTION);
  private catchingUp = 0;

  constructor(
    private readonly reader: Reader,
    private readonly feed: Feed,
    private readonly headOf: HeadOf,
    private readonly step: Step,
    private readonly closing: AbortSignal,
    private readonly onFault: (error: unknown) => void,
  ) {}

  async openBlocks(request: StartRequest, opening: AbortSignal): Promise<Stream<Block>> {
    if (request.lastEventId?.includes("-")) throw invalid("last_event_id", "it is from a stream of events");
    return this.open(request, { live: (blocks) => blocks, crowded: this.crowded }, opening);
  }

  async openEvents(
    request: StartRequest & { account?: string; opTypes?: string },
    opening: AbortSignal,
  ): Promise<Stream<IdentifiedEvent>> {
    const accounts = request.account === undefined ? undefined : new Set([parseAccount(request.account)]);
    return this.open(request, eventsOf(accounts, parseOpTypes(splitList([request.opTypes ?? ""]), OP_TYPES)), opening);
  }

  async openAccounts(
    request: StartRequest & { accounts: readonly string[]; opTypes?: string },
    opening: AbortSignal,
  ): Promise<Stream<IdentifiedEvent | Progress>> {
    const accounts = new Set(parseAccounts(request.accounts));
    const events = eventsOf(accounts, parseOpTypes(splitList([request.opTypes ?? ""]), OP_TYPES));
    return this.open<IdentifiedEvent | Progress>(
      request,
      { ...events, progress: (completeBlock) => ({ completeBlock }) },
      opening,
    );
  }

  private async open<Item>(request: StartRequest, reading: Reading<Item>, opening: AbortSignal): Promise<Stream<Item>> {
    const { start, tip } = await startOf(this.reader, this.headOf, request, opening);
    this.feed.forgetUnless(tip.revision);
    return {
      start: request.lastEventId?.trim() || String(start.block - 1),
      batches: (signal) => this.follow(start, reading, signal),
    };
  }

  private async *follow<Item>(start: Position, reading: Reading<Item>, signal: AbortSignal): AsyncGenerator<Item[]> {
    let moved = Promise.withResolvers<void>();
    const wake = (): void => moved.resolve();
    using held = new DisposableStack();
    held.use(this.feed.follow(wake));
    let isBehind = false;
    const setBehind = (behind: boolean): void => {
      this.catchingUp += Number(behind) - Number(isBehind);
      isBehind = behind;
    };
    held.defer(() => setBehind(false));
    // A reader that has gone will not ask for the next batch, so it cannot be left to the generator to let go.
    for (const ending of [signal, this.closing]) {
      const end = (): void => {
        wake();
        held.dispose();
      };
      ending.addEventListener("abort", end);
      held.defer(() => ending.removeEventListener("abort", end));
    }
    for (let next = start, span = MOST_BLOCKS; !signal.aborted; ) {
      if (this.closing.aborted) throw new RequestError("unavailable", "the server is stopping; connect again");
      if (next.block > this.feed.tip) {
        setBehind(false);
        moved = Promise.withResolvers();
        await moved.promise;
        continue;
      }
      const blocks = this.feed.from(next.block);
      setBehind(blocks.length === 0);
      const batch =
        blocks.length > 0 ? batchOf(blocks, next, reading) : await this.readPast(next, span, reading, signal);
      this.garbage.add(batch?.weight ?? 0);
      this.garbage.collectIfDue();
      // The blocks may have been too large for one statement.
      span = batch ? Math.min(2 * span, MOST_BLOCKS) : 1;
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
          const most = Math.min(
            MAX_EVENTS,
            Math.max(EVENTS_HELD.least, Math.floor(EVENTS_HELD.inAll / this.catchingUp)),
          );
          if (reading.past) return reading.past(sql, { first: next.block, last: window.irreversible }, next, most);
          return readBatch(sql, next, Math.min(span, window.irreversible - next.block + 1), reading, most);
        },
        within,
      );
    return this.line
      .take(payerOf(signal).client, () => this.step(signal, read))
      .catch((error) => {
        if ((error as RequestError).reason === "incomplete") throw error;
        if (!(error instanceof RequestError)) this.onFault(error);
        return undefined;
      });
  }
}
