export const DAY_SECONDS = 86_400;
export const HOUR_SECONDS = 3600;
export const BLOCK_SECONDS = 3;
/** An index or a node that is further behind than this is not up to date. A healthy one is always a little behind. */
export const MAX_LAG_SECONDS = 600;

const NODE_TIME = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d$/;
const TYPED_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|([+-])(\d\d)(?::?(\d\d))?)?)?$/i;

// Every event that is read has a time, and Date is slow to print one.
const dayTexts = new Map<number, string>();
const MOST_DAYS_KEPT = 10_000;
const padded = (value: number): string => String(value).padStart(2, "0");
const MINUTES = Array.from({ length: 24 * 60 }, (_, at) => `${padded(Math.floor(at / 60))}:${padded(at % 60)}:`);
const SECONDS = Array.from({ length: 60 }, (_, at) => `${padded(at)}Z`);

/** Unix seconds as "2020-07-04T00:00:03Z". */
export function formatTime(seconds: number): string {
  const day = Math.floor(seconds / DAY_SECONDS);
  let date = dayTexts.get(day);
  if (date === undefined) {
    if (dayTexts.size >= MOST_DAYS_KEPT) dayTexts.clear();
    date = new Date(day * DAY_SECONDS * 1000).toISOString().slice(0, -13);
    dayTexts.set(day, date);
  }
  const time = Math.floor(seconds - day * DAY_SECONDS);
  return `${date}${MINUTES[Math.floor(time / 60)]}${SECONDS[time % 60]}`;
}

/** Days since 1970 as "2020-07-04". */
export function formatDay(day: number): string {
  return formatTime(day * DAY_SECONDS).slice(0, 10);
}

/** Days since 1970, in order, with each run of them as "2021-03-01 to 2021-03-09". */
export function describeDays(days: readonly number[]): string {
  const has = new Set(days);
  const sorted = [...has].sort((a, b) => a - b);
  const lasts = sorted.filter((day) => !has.has(day + 1));
  return sorted
    .filter((day) => !has.has(day - 1))
    .map((first, run) => formatDay(first) + (lasts[run] === first ? "" : ` to ${formatDay(lasts[run] as number)}`))
    .join(", ");
}

/** Rounded, as a person would say it: "45 s", "12 min", "3.5 h", "20 days". */
export function formatDuration(seconds: number): string {
  if (seconds < 100) return `${Math.round(seconds)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  if (seconds < 2 * DAY_SECONDS) return `${(seconds / HOUR_SECONDS).toFixed(1)} h`;
  return `${Math.round(seconds / DAY_SECONDS)} days`;
}

/** A node's time, which is UTC without a zone, in Unix seconds; undefined if it is none. */
export function parseNodeTime(value: unknown): number | undefined {
  if (typeof value !== "string" || !NODE_TIME.test(value)) return undefined;
  const seconds = secondsOf(value);
  return Number.isNaN(seconds) ? undefined : seconds;
}

// Every block has a time, and Date takes longer to parse one than the decoder takes for an event.
let latestDay = { date: 19700101, seconds: 0 };

/** A well-formed UTC time, with or without its Z, in Unix seconds. NaN if there is no such day. */
export function secondsOf(time: string): number {
  const date = twoDigits(time, 0) * 1e6 + twoDigits(time, 2) * 1e4 + twoDigits(time, 5) * 100 + twoDigits(time, 8);
  if (date !== latestDay.date) {
    const midnight = new Date(time.slice(0, 10));
    // Date rolls 30 February over into March.
    if (midnight.getUTCDate() !== twoDigits(time, 8)) return Number.NaN;
    latestDay = { date, seconds: midnight.getTime() / 1000 };
  }
  return latestDay.seconds + twoDigits(time, 11) * HOUR_SECONDS + twoDigits(time, 14) * 60 + twoDigits(time, 17);
}

function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}

/** Whether a typed time is a bare date, a time of day with no offset, or one with an offset. */
export function spellingOf(text: string): "date" | "local" | "absolute" {
  const parts = TYPED_TIME.exec(text.trim());
  if (!parts?.[2]) return "date";
  return parts[5] || /z$/i.test(parts[0]) ? "absolute" : "local";
}

/** ISO-8601 as people write it, in Unix seconds with any fraction. No zone means UTC; a bare date, its midnight. */
export function parseTypedTime(text: string): number | undefined {
  const parts = TYPED_TIME.exec(text.trim());
  if (!parts) return undefined;
  const [, date, minute = "00:00", second = "00", digits = "0", sign, zoneHours = "0", zoneMinutes = "0"] = parts;
  const local = parseNodeTime(`${date}T${minute}:${second}`);
  if (local === undefined || Number(zoneHours) > 23 || Number(zoneMinutes) > 59) return undefined;
  const offset = (Number(zoneHours) * 3600 + Number(zoneMinutes) * 60) * (sign === "-" ? -1 : 1);
  // A float would round a nanosecond fraction into the whole second on either side.
  const fraction = /[1-9]/.test(digits) ? Math.min(Math.max(Number(`0.${digits}`), 1e-4), 0.9999) : 0;
  return local - offset + fraction;
}

/** Unix seconds: `from` is included and `to` is not. An open end is infinite. */
export interface Period {
  from: number;
  to: number;
}

export const ALL_TIME: Period = { from: Number.NEGATIVE_INFINITY, to: Number.POSITIVE_INFINITY };

/** UTC days since 1970. */
export function dayOf(seconds: number): number {
  return Math.floor(seconds / DAY_SECONDS);
}
