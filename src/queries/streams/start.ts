// Where a stream starts.
import { invalid, RequestError } from "../../contract/errors.ts";
import type { BlockRange, Position } from "../../events/event.ts";
import { BLOCK_SECONDS } from "../../events/time.ts";
import { blockOfId, EVENT_ID } from "../../proofs/event-ids.ts";
import type { Reader } from "../../store/read/reader.ts";
import type { Tip } from "../../store/read/window.ts";
import { bulkSnapshot } from "../chain/bulk.ts";
import { findEvent } from "../event-ids.ts";

/** A block, or a block and a `block_seq`, as release 0.2.0 named an event. */
const PLACE = /^(\d{1,9})(?:-(\d{1,9}))?$/;
/** Servers differ by a few blocks, and an hour is more than a sound node lags. */
const AHEAD = { usual: 20, possible: 1200 };

export type StartRequest = { from?: number; lastEventId?: string };
export type HeadOf = (chainId: string | null) => Promise<number | undefined>;

export async function startOf(
  reader: Reader,
  headOf: HeadOf,
  request: StartRequest,
  signal: AbortSignal,
): Promise<{ start: Position; tip: Tip }> {
  const id = request.lastEventId?.trim().toLowerCase() ?? "";
  const [, block, seq] = PLACE.exec(id) ?? [];
  const isEvent = EVENT_ID.test(id);
  if (id && !block && !isEvent) throw invalid("last_event_id", "pass the id of an event or a message, unchanged");
  const tip = await reader.snapshot(async (_, now) => now, signal);
  const named = isEvent ? blockOfId("last_event_id", id) : block ? Number(block) : request.from;
  if (named !== undefined && named > tip.last + AHEAD.usual)
    requireReached(id ? "last_event_id" : "from", named, tip, await headOf(tip.chainId));

  let start = { block: Math.max(1, named ?? tip.irreversible + 1), seq: 0 };
  if (block) start = seq ? { block: Number(block), seq: Number(seq) + 1 } : { block: Number(block) + 1, seq: 0 };
  requireServed(tip, start);
  if (!isEvent) return { start, tip };
  if (start.block > tip.irreversible) throw endsBefore(start.block, tip.irreversible);
  const event = await bulkSnapshot(reader, (sql) => findEvent(sql, "last_event_id", id), signal);
  return { start: { ...event, seq: event.seq + 1 }, tip };
}

/** A stream that waited for a place from another chain would be silent while deposits pass. */
function requireReached(field: string, block: number, { last, lastTime }: Tip, nodeHead: number | undefined): void {
  const head = Math.max(last, nodeHead ?? 0);
  const byClock = last + (Date.now() / 1000 - lastTime) / BLOCK_SECONDS;
  if (block > (nodeHead === undefined ? byClock : head) + AHEAD.possible)
    throw invalid(field, `block ${block} is beyond the chain's head, block ${head}`);
  if (block > head + (field === "from" ? AHEAD.possible : AHEAD.usual)) throw endsBefore(block, last);
}

function endsBefore(block: number, last: number): RequestError {
  return new RequestError(
    "incomplete",
    `history incomplete: block ${block} is not served, the index ends at block ${last}`,
  );
}

export function requireServed(window: BlockRange, { block }: Position): void {
  if (block < window.first)
    throw new RequestError(
      "incomplete",
      `history incomplete: block ${block} is not served, the first is ${window.first}`,
    );
}
