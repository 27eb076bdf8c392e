// From the dates that a person gives to those that the index can answer for.
import { type Interval, startOfInterval } from "../contract/series.ts";
import { ALL_TIME, DAY_SECONDS, formatTime, type Period, parseTypedTime, secondsOf } from "../events/time.ts";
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

const timeOf = (seconds: number): string => readableTime(formatTime(seconds));

/** Says so where less is shown than was asked for. `booked` is the ledger's reach, if there is one. */
export function describeCuts(period: Period, indexed: Reach, booked: Reach | undefined): string[] {
  const [start, end] = [indexed.first, indexed.last].map(timeOf);
  if (period.from > indexed.last) return [`The index ends at ${end}, before this period starts.`];
  if (!datesWithin(period, indexed)) return [`The index starts at ${start}, after this period ends.`];
  const endsEarly = ({ isBehind, last }: Reach): boolean => period.from > last || (isBehind && period.to > last + 1);
  const cuts = [
    !indexed.isComplete && period.from < indexed.first && `starts at ${start}`,
    endsEarly(indexed) && `ends at ${end}`,
  ].filter(Boolean);
  return [
    cuts.length > 0 && `The index ${cuts.join(" and ")}. Figures, rows and exports go no further.`,
    booked &&
      booked.last < indexed.last &&
      endsEarly(booked) &&
      `The ledger ends at ${timeOf(booked.last)}. Only History and Events CSV have what came later.`,
  ].filter((text) => typeof text === "string");
}

/** The start of every interval that has a part in these times, which are both included. */
export function startsOfIntervals(first: number, last: number, interval: Interval): string[] {
  const starts: string[] = [];
  for (let end = last; end >= first; end = startOfInterval(end, interval) - 1)
    starts.push(formatTime(startOfInterval(end, interval)));
  return starts.reverse();
}

/** The last second of the period that there is an answer for. */
export function lastSecondOf({ to }: Dates, { last }: Reach): number {
  return to ? secondsOf(to) - 1 : last;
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
