// From the dates that a person gives to those that the index can answer for.
import type { Interval } from "../contract/series.ts";
import { ALL_TIME, DAY_SECONDS, formatTime, type Period, parseTypedTime } from "../events/time.ts";
import { readableTime } from "./wording.ts";

/** What the index covers, in Unix seconds. */
export interface Reach {
  first: number;
  last: number;
  isComplete: boolean;
  isBehind: boolean;
}

export interface Dates {
  from: string | null;
  to: string | null;
}

/** NaN for what is no date. The API's `to` is exclusive, and a person's last day is not. */
export function typedPeriod({ from, to }: { from: string; to: string }): Period {
  const parse = (text: string): number => Math.ceil(parseTypedTime(text) ?? Number.NaN);
  return {
    from: from ? parse(from) : ALL_TIME.from,
    to: to ? parse(to) + (/^\d{4}-\d\d-\d\d$/.test(to) ? DAY_SECONDS : 0) : ALL_TIME.to,
  };
}

/** The API refuses what it does not cover, so this is the part of the period that it does, if any. */
export function datesWithin(period: Period, { first, last, isComplete, isBehind }: Reach): Dates | undefined {
  const from = isComplete ? period.from : Math.max(period.from, first);
  const to = isBehind || Number.isFinite(period.to) ? Math.min(period.to, last + 1) : period.to;
  if (from >= Math.min(to, last + 1)) return undefined;
  const format = (time: number): string | null => (Number.isFinite(time) ? formatTime(time) : null);
  return { from: format(from), to: format(to) };
}

/** Says so where less is shown than was asked for. */
export function describeCut(period: Period, reach: Reach): string | undefined {
  const [start, end] = [reach.first, reach.last].map((time) => readableTime(formatTime(time)));
  if (period.from > reach.last) return `The index ends at ${end}, before this period starts.`;
  if (!datesWithin(period, reach)) return `The index starts at ${start}, after this period ends.`;
  const cuts = [
    !reach.isComplete && Number.isFinite(period.from) && period.from < reach.first && `starts at ${start}`,
    reach.isBehind && Number.isFinite(period.to) && period.to > reach.last + 1 && `ends at ${end}`,
  ].filter(Boolean);
  if (cuts.length === 0) return undefined;
  return `The index ${cuts.join(" and ")}. Figures, rows and exports cover only that part of the period.`;
}

export function intervalFor(period: Period, reach: Reach): Interval {
  const days = (Math.min(period.to, reach.last) - Math.max(period.from, reach.first)) / DAY_SECONDS;
  return days <= 93 ? "day" : days <= 731 ? "week" : "month";
}

export function usualPeriods(now: Date): Record<string, { from: string; to: string }> {
  const year = now.getUTCFullYear();
  return {
    "All time": { from: "", to: "" },
    "30 days": { from: formatTime(now.getTime() / 1000 - 29 * DAY_SECONDS).slice(0, 10), to: "" },
    "This year": { from: `${year}-01-01`, to: "" },
    "Last year": { from: `${year - 1}-01-01`, to: `${year - 1}-12-31` },
  };
}
