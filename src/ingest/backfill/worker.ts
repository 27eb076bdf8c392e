// A backfill thread. It fetches, decodes and stores what the main thread tells it to; blocks never leave it.

import type { EventBatch } from "../../events/batch.ts";
import type { BlockRange } from "../../events/event.ts";
import { NameTable } from "../../events/name-table.ts";
import { contains } from "../../events/ranges.ts";
import { type BatchOrder, type BatchReport, uncheckedSource } from "../../node/batch.ts";
import { answerCalls } from "../../runtime/channel.ts";
import { free } from "../../runtime/memory.ts";
import { asFailure, type DatabaseAddress, type Failure } from "../../store/connection.ts";
import { Session } from "../../store/session.ts";
import { BlockWriter, type Refusal, WriteRefused, type Written } from "../../store/write/writer.ts";
import { Scanner } from "../scan/scanner.ts";
import { readEvents } from "./read-events.ts";

const BLOCK_BYTES = 64;
// So that the server can work on one write while this thread encodes the next.
const CONNECTIONS = 2;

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

interface Loader {
  writer: BlockWriter;
  held: EventBatch[];
  fetching: AbortController;
}

let scanner = new Scanner(new NameTable());
const sessions: Session[] = [];
const lanes = new Map<number, Loader>();

const thread = {
  open(id: number, { address, timeoutMs, chainId }: LaneSetup): void {
    if (sessions.length < CONNECTIONS) sessions.push(new Session(address, timeoutMs));
    const session = sessions[lanes.size % CONNECTIONS] as Session;
    const writer = new BlockWriter(session, chainId);
    lanes.set(id, { writer, held: [], fetching: new AbortController() });
  },

  /** Keeps the blocks until they are stored. Undefined if the request was cancelled. */
  async fetch(id: number, order: BatchOrder): Promise<Fetched | undefined> {
    const lane = lanes.get(id) as Loader;
    const { signal } = lane.fetching;
    try {
      if (scanner.builder.names.full) scanner = new Scanner(new NameTable());
      const { batch, report } = await readEvents(order, scanner, signal);
      signal.throwIfAborted();
      if (batch) lane.held.push({ ...batch, uncheckedSource: uncheckedSource(order, report) });
      return {
        report,
        heldBytes: (batch ? batch.cells.byteLength + batch.bytes.length : 0) + report.delivered * BLOCK_BYTES,
      };
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  },

  async store(id: number, range: BlockRange): Promise<Written | Refusal | Failure> {
    const lane = lanes.get(id) as Loader;
    const inRange = (batch: EventBatch): boolean => contains(range, batch.first);
    const batches = lane.held.filter(inRange).sort((a, b) => a.first - b.first);
    try {
      const written = await lane.writer.writeBatches(batches).catch((error) => {
        if (error instanceof WriteRefused) return error.refusal;
        throw error;
      });
      lane.held = lane.held.filter((batch) => !inRange(batch));
      for (const { cells, bytes } of batches) [cells, bytes].forEach(free);
      return written;
    } catch (error) {
      return asFailure(error);
    }
  },

  /** Gives up the requests in flight. */
  cancel(id: number): void {
    const lane = lanes.get(id) as Loader;
    lane.fetching.abort();
    lane.fetching = new AbortController();
  },

  async close(): Promise<void> {
    await Promise.all(sessions.map((session) => session.close()));
  },
};

export type Thread = typeof thread;

answerCalls(thread);
