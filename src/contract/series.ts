import type { DatedRewards, RewardPart } from "../events/event.ts";
import { DAY_SECONDS, formatTime } from "../events/time.ts";
import { Zone } from "../events/zone.ts";
import { addUp, type SeriesPoint } from "./answers.ts";
import { invalid } from "./errors.ts";

export const INTERVALS = ["day", "week", "month"] as const;
export type Interval = (typeof INTERVALS)[number];

export function parseInterval(typed: string | null | undefined): Interval {
  const interval = INTERVALS.find((name) => name === (typed ?? "day").trim().toLowerCase());
  if (interval) return interval;
  throw invalid("interval", "expected day, week or month");
}

/** A week starts on Monday. */
export function startOfInterval(seconds: number, interval: Interval, zone = Zone.UTC): number {
  const day = zone.dayOf(seconds);
  const date = new Date(day * DAY_SECONDS * 1000);
  return zone.startOfDay(day - { day: 0, week: (date.getUTCDay() + 6) % 7, month: date.getUTCDate() - 1 }[interval]);
}

/** The start of the interval after the one that starts here. */
export function nextInterval(start: number, interval: Interval, zone = Zone.UTC): number {
  // Half a day more, for a day on which the clocks change.
  return startOfInterval(start + { day: 1.5, week: 7.5, month: 31.5 }[interval] * DAY_SECONDS, interval, zone);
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
