import type { BlockRange } from "../../events/event.ts";
import { gapsIn } from "../../events/ranges.ts";

export interface Shard extends BlockRange {
  /** It lies below the served window, so its newest blocks are wanted first. */
  backwards: boolean;
}

/** The free shard nearest below the served window, else the lowest. Shards end on multiples of their size. */
export function nextShard(
  range: BlockRange,
  taken: readonly BlockRange[],
  windowStart: number,
  size: number,
): Shard | undefined {
  const gaps = gapsIn(range, taken);
  const below = gaps.findLast((gap) => gap.last < windowStart);
  if (below) {
    const first = Math.max(below.first, Math.floor((below.last - 1) / size) * size + 1);
    return { first, last: below.last, backwards: true };
  }
  const [gap] = gaps;
  return gap && { first: gap.first, last: Math.min(gap.last, Math.ceil(gap.first / size) * size), backwards: false };
}
