import type { BlockRange } from "../../events/event.ts";
import { gapsIn } from "../../events/ranges.ts";
import type { Written } from "../../store/write/writer.ts";

export interface Shard extends BlockRange {
  /** It lies below the served window, so its newest blocks are wanted first. */
  backwards: boolean;
}

/** The free shard nearest below the served window, else the lowest; or so many in a row. Shards end on multiples of their size. */
export function nextShard(
  range: BlockRange,
  taken: readonly BlockRange[],
  windowStart: number,
  size: number,
  count = 1,
): Shard | undefined {
  const gaps = gapsIn(range, taken);
  const below = gaps.findLast((gap) => gap.last < windowStart);
  if (below) {
    const first = Math.max(below.first, (Math.ceil(below.last / size) - count) * size + 1);
    return { first, last: below.last, backwards: true };
  }
  const [gap] = gaps;
  return (
    gap && {
      first: gap.first,
      last: Math.min(gap.last, (Math.ceil(gap.first / size) + count - 1) * size),
      backwards: false,
    }
  );
}

const EVENTS_PER_LEASE = 60_000;
const SECONDS_PER_LEASE = 0.6;
const MAX_SHARDS_PER_LEASE = 8;

/** Shards that are light and quick are leased several at a time, so that they commit together: a day's sums are then written once. */
export function shardsPerLease({ blocks, events }: Written, seconds: number, size: number): number {
  const affordable = Math.min((blocks / seconds) * SECONDS_PER_LEASE, (blocks / (events + 1)) * EVENTS_PER_LEASE);
  return Math.max(1, Math.min(Math.round(affordable / size), MAX_SHARDS_PER_LEASE));
}
