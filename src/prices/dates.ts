import { DAY_SECONDS, dayOf, formatDay, parseTypedTime } from "../events/time.ts";
import { type Cell, faultIn } from "./errors.ts";

export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];
const ORDER_NAMES = { dmy: "day first", mdy: "month first", ymd: "year first" };

const TIME = /(?:T|,? )(\d\d?):(\d\d)(?::\d\d(?:[.,]\d+)?)? ?([AP]M)? ?(?:Z|UTC|GMT)? ?([+-]\d\d(?::?\d\d)?)?$/i;
const DATE = /^(\d+|\p{L}+)([-/., 年년]+)(\d+|\p{L}+)[-/., 月월]+(\d+)[.日일]?$/u;
/** Blurt began in 2020, so the 01 of 01/03/21 is no year. */
const YEAR = /^(20\d|[2-9])\d$/;

const LOCALES = "en-US en-GB de fr es it pt nl pl cs sk hu ro sv da nb fi tr ru uk bg el id ms fil sw".split(" ");

/** Each name alone and as it stands in a date. One that is two months in two languages is left out. */
const MONTHS = new Map<string, number>([["mrz", 3]]);
const contradicted = new Set<string>();
for (const locale of LOCALES)
  for (const month of ["long", "short"] as const)
    for (const day of [undefined, "numeric"] as const) {
      const dates = new Intl.DateTimeFormat(locale, { month, day, timeZone: "UTC" });
      for (let number = 1; number <= 12; number++) {
        const part = dates.formatToParts(Date.UTC(2021, number - 1)).find(({ type }) => type === "month");
        const name = part?.value.toLowerCase().replace(".", "") ?? "";
        if (/^\p{L}+$/u.test(name) && MONTHS.getOrInsert(name, number) !== number) contradicted.add(name);
      }
    }
for (const name of contradicted) MONTHS.delete(name);

function partsOf(text: string): RegExpExecArray | null {
  return DATE.exec(text.replace(TIME, "").replace(/^(20\d\d)(\d\d)(\d\d)$/, "$1-$2-$3"));
}

/** True of 30 February too, so that a wrong date is reported and not taken for a heading. */
export function looksLikeDate(text: string): boolean {
  const parts = partsOf(text);
  return parts !== null && [parts[1], parts[3]].every((part = "") => /\d/.test(part) || MONTHS.has(part.toLowerCase()));
}

/** UTC days since 1970. One date that can be read in only one order settles the order of the others. */
export function readDays(cells: readonly Cell[], given?: DateOrder): number[] {
  let orders: readonly DateOrder[] = given ? [given] : DATE_ORDERS;
  let settledAt = 0;
  const dates = cells.map((cell) => {
    const readings = readingsOf(cell.text, given);
    const [first] = readings.values();
    if (first === undefined) throw faultIn(cell, "is not a date: write it as YYYY-MM-DD");
    if (readings.size === 1 && saysItsOrder(cell.text)) return { cell, readings, day: utcDayOf(cell, first) };
    const left = orders.filter((order) => readings.has(order));
    if (left.length === 0) {
      const source = given ? "as --dates says" : `like line ${settledAt}`;
      throw faultIn(cell, `is not written ${orders.map((order) => ORDER_NAMES[order]).join(" or ")}, ${source}`);
    }
    if (left.length < orders.length) [orders, settledAt] = [left, cell.line];
    return { cell, readings };
  });
  return dates.map(({ cell, readings, day }) => {
    if (day !== undefined) return day;
    const days = orders.map((order) => readings.get(order) as number);
    if (new Set(days).size === 1) return utcDayOf(cell, days[0] as number);
    const choices = orders.map((order, index) => `${ORDER_NAMES[order]} (${formatDay(days[index] as number)})`);
    throw faultIn(cell, `could be ${choices.join(" or ")}: add ${orders.map((o) => `--dates ${o}`).join(" or ")}`);
  });
}

function saysItsOrder(text: string): boolean {
  return /^\d{4}|\p{L}.*\d{4}/u.test(text.replace(TIME, ""));
}

function readingsOf(text: string, given: DateOrder | undefined): Map<DateOrder, number> {
  const [, first = "", separator, second = "", third = ""] = partsOf(text) ?? [];
  const readings = new Map<DateOrder, number>();
  for (const order of DATE_ORDERS) {
    // No locale writes the month first with dots.
    if (order === "mdy" && separator?.startsWith(".") && /\d/.test(first) && given !== "mdy") continue;
    const [year = "", month = "", day = ""] = [..."ymd"].map((part) => [first, second, third][order.indexOf(part)]);
    const monthNumber = String(MONTHS.get(month.toLowerCase()) ?? month);
    const time = parseTypedTime(`20${year.slice(-2)}-${monthNumber.padStart(2, "0")}-${day.padStart(2, "0")}`);
    if (YEAR.test(year) && time !== undefined) readings.set(order, dayOf(time));
  }
  return readings;
}

/** A time with an offset may lie in another UTC day than the one that it names. */
function utcDayOf(cell: Cell, named: number): number {
  const [, hour, minute, half, offset] = TIME.exec(cell.text) ?? [];
  if (!offset) return named;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const time = parseTypedTime(`${formatDay(named)}T${String(hours).padStart(2, "0")}:${minute}${offset}`);
  // The very start of a UTC day means that day, but local midnight could mean either.
  if (time !== undefined && (dayOf(time) === named || time % DAY_SECONDS === 0)) return dayOf(time);
  throw faultIn(cell, "is another day in UTC: give the date alone");
}
