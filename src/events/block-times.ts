import type { Block } from "./event.ts";
import { secondsOf } from "./time.ts";

// A node keeps a time in 32 bits, and so does the store.
const MAX_TIME = 2 ** 32 - 1;

/** A block's time, and the span of its events' times. */
export interface Times {
  time: number;
  earliest: number;
  latest: number;
}

export function timesOf({ time, events }: Pick<Block, "time" | "events">): Times {
  const times = { time, earliest: time, latest: time };
  for (const { timestamp } of events) {
    times.earliest = Math.min(times.earliest, secondsOf(timestamp));
    times.latest = Math.max(times.latest, secondsOf(timestamp));
  }
  return times;
}

/** A block comes after the one before it, and its events lie between the two. */
export function follows(before: number, { time, earliest, latest }: Times): boolean {
  return time > before && earliest >= Math.max(before, 0) && latest <= time && time >= 0 && time <= MAX_TIME;
}

/** Of consecutive blocks, the index of the first whose time may be wrong; -1 if they are in order. */
export function firstOutOfOrder(blocks: readonly Times[]): number {
  const timeAt = (index: number): number => blocks[index]?.time ?? Number.NEGATIVE_INFINITY;
  const index = blocks.findIndex((block, at) => !follows(timeAt(at - 1), block));
  // If it fits once the block before it is left out, that block may be the one that is too late.
  return index > 0 && follows(timeAt(index - 2), blocks[index] as Times) ? index - 1 : index;
}
