// A backfill thread. It fetches, decodes and stores what the main thread tells it to; blocks never leave it.
import { expose } from "comlink";
import { type BatchOrder, type BatchReport, readBatch } from "../../chain/batch.ts";
import { FatalError } from "../../errors.ts";
import type { Block, BlockRange } from "../../events/event.ts";
import { contains } from "../../events/ranges.ts";
import { AccountIds } from "../../store/accounts.ts";
import { type DatabaseAddress, describeDatabaseError } from "../../store/connection.ts";
import { Session } from "../../store/session.ts";
import { BlockWriter, type Written } from "../../store/writer.ts";

const EVENT_BYTES = 400;
const BLOCK_BYTES = 100;

export interface LaneSetup {
  address: DatabaseAddress;
  timeoutMs: number;
  chainId: string;
}

export interface Fetched {
  report: BatchReport;
  /** About how much memory the decoded blocks take. */
  heldBytes: number;
}

/** An error loses its class and code on the way to another thread. */
export type Stored = { written: Written } | { fatal: string } | { problem: string; code: unknown };

interface Lane {
  session: Session;
  writer: BlockWriter;
  held: Block[][];
  fetching: AbortController;
}

const accounts = new AccountIds();
const lanes = new Map<number, Lane>();

function weigh(blocks: readonly Block[]): number {
  let bytes = blocks.length * BLOCK_BYTES;
  for (const { events } of blocks) {
    for (const { memo, extra } of events) bytes += EVENT_BYTES + (memo?.length ?? 0) + (extra?.length ?? 0);
  }
  return bytes;
}

const firstOf = (batch: Block[]): number => (batch[0] as Block).number;

const thread = {
  open(id: number, { address, timeoutMs, chainId }: LaneSetup): void {
    const session = new Session(address, timeoutMs);
    const writer = new BlockWriter(session, chainId, accounts);
    lanes.set(id, { session, writer, held: [], fetching: new AbortController() });
  },

  /** Keeps the blocks until they are stored. Undefined if the request was cancelled. */
  async fetch(id: number, order: BatchOrder): Promise<Fetched | undefined> {
    const lane = lanes.get(id) as Lane;
    const { signal } = lane.fetching;
    try {
      const { blocks, report } = await readBatch(order, signal);
      signal.throwIfAborted();
      if (blocks.length > 0) lane.held.push(blocks);
      return { report, heldBytes: weigh(blocks) };
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  },

  async store(id: number, range: BlockRange): Promise<Stored> {
    const lane = lanes.get(id) as Lane;
    const inRange = (batch: Block[]): boolean => contains(range, firstOf(batch));
    const batches = lane.held.filter(inRange).sort((a, b) => firstOf(a) - firstOf(b));
    try {
      const written = await lane.writer.write(batches.flat());
      lane.held = lane.held.filter((batch) => !inRange(batch));
      return { written };
    } catch (error) {
      if (error instanceof FatalError) return { fatal: error.message };
      return { problem: describeDatabaseError(error), code: (error as { code?: unknown }).code };
    }
  },

  /** Gives up the requests in flight. */
  cancel(id: number): void {
    const lane = lanes.get(id) as Lane;
    lane.fetching.abort();
    lane.fetching = new AbortController();
  },

  async close(): Promise<void> {
    await Promise.all([...lanes.values()].map((lane) => lane.session.close()));
  },
};

export type Thread = typeof thread;

expose(thread);
