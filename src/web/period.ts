// From the dates that a person gives to those that the index can answer for.
import { parseTime } from "../contract/request.ts";
import { type Interval, nextInterval, startOfInterval } from "../contract/series.ts";
import {
  ALL_TIME,
  BLOCK_SECONDS,
  DAY_SECONDS,
  formatDay,
  formatTime,
  type Period,
  secondsOf,
  spellingOf,
} from "../events/time.ts";
import type { Zone } from "../events/zone.ts";
import { readableDate, readableTime } from "./clock.ts";

/** What the index covers, in Unix seconds. */
export interface Reach {
  first: number;
  last: number;
  /** The last that is indexed. */
  block: number;
  isComplete: boolean;
  isBehind: boolean;
}

export interface Dates {
  from: string | null;
  to: string | null;
}

/** NaN for what is no date. The API's `to` is exclusive, and a person's last day is not. */
export function typedPeriod({ from, to }: { from: string; to: string }, zone: Zone): Period {
  const parse = (text: string): number => {
    try {
      return Math.ceil(parseTime("date", text, zone) as number);
    } catch {
      return Number.NaN;
    }
  };
  const end = to ? parse(to) : ALL_TIME.to;
  const isDay = Number.isFinite(end) && spellingOf(to) === "date";
  return { from: from ? parse(from) : ALL_TIME.from, to: isDay ? nextInterval(end, "day", zone) : end };
}

/** The API refuses what it does not cover, so this is the part of the period that it does, if any. */
export function datesWithin(period: Period, { first, last, isComplete, isBehind }: Reach): Dates | undefined {
  const from = isComplete ? period.from : Math.max(period.from, first);
  const to = isBehind || Number.isFinite(period.to) ? Math.min(period.to, last + 1) : period.to;
  if (from >= Math.min(to, last + 1) || to < first - BLOCK_SECONDS) return undefined;
  const format = (time: number): string | null => (Number.isFinite(time) ? formatTime(time) : null);
  return { from: format(from), to: format(to) };
}

/** Says so where less is shown than was asked for. `booked` is the ledger's reach, if there is one. */
export function describeCuts(period: Period, indexed: Reach, booked: Reach | undefined): string[] {
  const [start, end] = [indexed.first, indexed.last].map(readableTime);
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
      `The ledger ends at ${readableTime(booked.last)}. Only Events CSV has what came later.`,
  ].filter((text) => typeof text === "string");
}

/** The start of every interval that has a part in these times, which are both included. */
export function startsOfIntervals(first: number, last: number, interval: Interval): string[] {
  const starts: string[] = [];
  for (let end = last; end >= first; end = startOfInterval(end, interval) - 1)
    starts.push(formatTime(startOfInterval(end, interval)));
  return starts.reverse();
}

/** The part of a day, week or month that lies in the period. */
export interface Span {
  /** Its first day. */
  date: string;
  /** Its last second. */
  last: number;
  /** It says so if the span is not the whole interval. */
  name: string;
}

export function spansOf(starts: number[], from: string | null, end: number, interval: Interval, zone: Zone): Span[] {
  return starts.map((start) => {
    const whole = nextInterval(start, interval, zone) - 1;
    const [first, last] = [Math.max(start, from ? secondsOf(from) : start), Math.min(whole, end)];
    const [date, lastDate] = [readableDate(first, zone), readableDate(last, zone)];
    const days = date === lastDate ? date : `${date} to ${lastDate}`;
    return { date, last, name: first === start && last === whole ? days : `${days} (part of the ${interval})` };
  });
}

/** The last second of the period that there is an answer for. */
export function lastSecondOf({ to }: Dates, { last }: Reach): number {
  return to ? secondsOf(to) - 1 : last;
}

export function intervalFor(period: Period, reach: Reach): Interval {
  const days = (Math.min(period.to, reach.last) - Math.max(period.from, reach.first)) / DAY_SECONDS;
  return days <= 93 ? "day" : days <= 731 ? "week" : "month";
}

const yearOf = (now: number, zone: Zone): number => Number(zone.format(now).slice(0, 4));

export const usualPeriods: Record<string, (now: number, zone: Zone) => { from: string; to: string }> = {
  "All time": () => ({ from: "", to: "" }),
  "30 days": (now, zone) => ({ from: formatDay(zone.dayOf(now) - 29), to: "" }),
  "This year": (now, zone) => ({ from: `${yearOf(now, zone)}-01-01`, to: "" }),
  "Last year": (now, zone) => ({ from: `${yearOf(now, zone) - 1}-01-01`, to: `${yearOf(now, zone) - 1}-12-31` }),
};
