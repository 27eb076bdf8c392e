import type { DatedRewards, RewardPart } from "../events/event.ts";
import { DAY_SECONDS, formatTime } from "../events/time.ts";
import { addUp, type SeriesPoint } from "./answers.ts";
import { invalid } from "./errors.ts";

export const INTERVALS = ["day", "week", "month"] as const;
export type Interval = (typeof INTERVALS)[number];

export function parseInterval(typed: string | null | undefined): Interval {
  const interval = INTERVALS.find((name) => name === (typed ?? "day").trim().toLowerCase());
  if (interval) return interval;
  throw invalid("interval", "expected day, week or month");
}

/** In UTC. A week starts on Monday. */
export function startOfInterval(seconds: number, interval: Interval): number {
  const time = new Date(seconds * 1000);
  const daysIn = { day: 0, week: (time.getUTCDay() + 6) % 7, month: time.getUTCDate() - 1 }[interval];
  return (Math.floor(seconds / DAY_SECONDS) - daysIn) * DAY_SECONDS;
}

/** Oldest first, and only the intervals that have a reward. */
export function toSeries(rewards: readonly DatedRewards[], interval: Interval): SeriesPoint[] {
  const intervals = new Map<number, RewardPart[]>();
  for (const { seconds, parts } of rewards) {
    const start = startOfInterval(seconds, interval);
    if (!intervals.has(start)) intervals.set(start, []);
    intervals.get(start)?.push(...parts);
  }
  return [...intervals]
    .sort(([a], [b]) => a - b)
    .map(([start, parts]) => ({ start: formatTime(start), totals: addUp(parts) }));
}
