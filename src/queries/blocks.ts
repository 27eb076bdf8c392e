import { invalid, RequestError } from "../contract/errors.ts";
import { required } from "../contract/request.ts";
import { type Block, type BlockRange, TRANSACTION_ID } from "../events/event.ts";
import { countBlocks, formatRange } from "../events/ranges.ts";
import type { Queryable } from "../store/connection.ts";
import { readStoredBlocks } from "../store/read/blocks.ts";
import type { Window } from "../store/read/window.ts";
import type { Completeness } from "./completeness.ts";

const MAX_BLOCKS = 100;

/** All of it must be in the window: a part must not pass for the whole. */
export function servedRange(completeness: Completeness, window: Window, first: number, last: number): BlockRange {
  if (first > last) throw invalid("from", "it is after to");
  if (first >= Math.max(1, window.first) && last <= window.last) return { first, last };
  for (const block of [first, last]) completeness.requireBlock(window, block);
  const served = window.last > 0 ? `blocks ${formatRange(window)} are` : "nothing is";
  throw new RequestError("not-found", `block ${first < window.first ? first : last} is not served; ${served}`);
}

export async function readRanges(
  sql: Queryable,
  completeness: Completeness,
  window: Window,
  asked: readonly { from?: number; to?: number }[],
): Promise<Block[]> {
  if (asked.length === 0) throw invalid("ranges", "it is required");
  const ranges = asked.map(({ from, to }) => ({ first: required("from", from), last: required("to", to) }));
  if (countBlocks(ranges) > MAX_BLOCKS) throw invalid("range", `at most ${MAX_BLOCKS} blocks are given at once`);
  const served = ranges.map(({ first, last }) => servedRange(completeness, window, first, last));
  return (await Promise.all(served.map((range) => readStoredBlocks(sql, range)))).flat();
}

export function parseTransactionId(typed: string): string {
  const id = typed.trim().toLowerCase();
  if (TRANSACTION_ID.test(id)) return id;
  throw invalid("id", "expected 40 hex digits");
}
