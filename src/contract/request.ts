import { TRANSACTION_ID } from "../events/event.ts";
import { normalizeAccount } from "../events/names.ts";
import { DEFAULT_OP_TYPES, OP_TYPES, type OpType } from "../events/operations.ts";
import { DAY_SECONDS, dayOf, HOUR_SECONDS, type Period, parseTypedTime, spellingOf } from "../events/time.ts";
import { Zone } from "../events/zone.ts";
import { invalid } from "./errors.ts";

/** A request's fields as a caller sent them. Null means absent. */
export interface HistoryRequest {
  account?: string | null;
  from?: string | null;
  to?: string | null;
  limit?: number | null;
  cursor?: string | null;
  op_types?: readonly string[] | null;
  counterparty?: string | null;
  interval?: string | null;
}

export const HISTORY_FIELDS: readonly (keyof HistoryRequest)[] = [
  "account",
  "from",
  "to",
  "limit",
  "cursor",
  "op_types",
  "counterparty",
  "interval",
];

export interface PageLimits {
  defaultLimit: number;
  maxLimit: number;
}

const MAX_NAMES = 32;

export function parseAccount(typed: string | null | undefined, field = "account"): string {
  if (typed == null) throw invalid(field, "it is required");
  const account = normalizeAccount(typed);
  if (account) return account;
  throw invalid(field, "expected a Blurt account name of 3 to 16 letters, digits, hyphens and dots");
}

export function parseCounterparty(typed: string | null | undefined): string | undefined {
  return typed == null ? undefined : parseAccount(typed, "counterparty");
}

export function parseTransactionId(field: string, typed: string): string {
  const id = typed.trim().toLowerCase();
  if (TRANSACTION_ID.test(id)) return id;
  throw invalid(field, "expected 40 hex digits");
}

/** A list as a URL or a command line has it: separated by commas, or given several times. */
export function splitList(typed: readonly string[]): string[] {
  return typed.flatMap((text) => text.split(",")).filter((entry) => entry.trim() !== "");
}

/** In a URL, the "+" of a time zone that was not escaped arrives as a space. */
export function restorePlus(time: string | null | undefined): string | undefined {
  return time?.replace(/(:\d\d(?:[.,]\d+)?) (?=\d\d(:?\d\d)?$)/, "$1+");
}

export function parsePeriod(
  request: Pick<HistoryRequest, "from" | "to">,
  maxRangeDays: number,
  zone = Zone.UTC,
): Period {
  const from = parseTime("from", request.from, zone) ?? Number.NEGATIVE_INFINITY;
  const to = parseTime("to", request.to, zone) ?? Number.POSITIVE_INFINITY;
  if (from > to) throw invalid("from", "it is after to");
  // A local day is longer where the clocks are put back.
  const longest = maxRangeDays * DAY_SECONDS + (zone === Zone.UTC ? 0 : 2 * HOUR_SECONDS);
  if (Number.isFinite(to - from) && to - from > longest) {
    throw invalid("date range", `from and to are more than ${maxRangeDays} days apart`);
  }
  // Events fall on whole seconds, so rounding either end up selects the same ones.
  return { from: Math.ceil(from), to: Math.ceil(to) };
}

/** A date or time without an offset is read in the zone. */
export function parseTime(field: string, typed: string | null | undefined, zone = Zone.UTC): number | undefined {
  if (typed == null) return undefined;
  const seconds = parseTypedTime(typed);
  if (seconds === undefined)
    throw invalid(field, "expected a real ISO-8601 date or time, such as 2026-05-01 or 2026-05-01T12:00:00Z");
  const spelling = zone === Zone.UTC ? "absolute" : spellingOf(typed);
  if (spelling === "absolute") return seconds;
  if (spelling === "date") return zone.startOfDay(dayOf(seconds));
  const [moment, again] = zone.momentsOf(Math.floor(seconds));
  if (moment !== undefined && again === undefined) return moment + (seconds - Math.floor(seconds));
  const problem = moment === undefined ? "skip that time" : "show that time twice";
  throw invalid(field, `the clocks in ${zone.name} ${problem}; add its offset, such as +01:00`);
}

export function parseLimit(limit: number | null | undefined, { defaultLimit, maxLimit }: PageLimits): number {
  if (limit != null && !(Number.isInteger(limit) && limit >= 1))
    throw invalid("limit", "expected a whole number from 1");
  return Math.min(limit ?? defaultLimit, maxLimit);
}

export function parseOpTypes(
  typed: HistoryRequest["op_types"],
  defaults: readonly OpType[] = DEFAULT_OP_TYPES,
): readonly OpType[] {
  return parseNames("op_types", typed, OP_TYPES) ?? defaults;
}

/** Some of a fixed list, or undefined if none is named. */
export function parseNames<Name extends string>(
  field: string,
  typed: readonly string[] | null | undefined,
  known: readonly Name[],
): Name[] | undefined {
  if (!typed?.length) return undefined;
  const most = Math.max(MAX_NAMES, known.length);
  if (typed.length > most) throw invalid(field, `it has more than ${most} entries`);
  const names = [...new Set(typed.map((name) => name.trim().toLowerCase()))] as Name[];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw invalid(field, `unknown type ${JSON.stringify(unknown.slice(0, 40))}`);
}

export function required<Value>(field: string, value: Value | undefined): Value {
  if (value === undefined) throw invalid(field, "it is required");
  return value;
}

/** For a request that has several ways to name one thing. */
export function selectOne(selectors: Record<string, unknown>): void {
  if (Object.values(selectors).filter((value) => value !== undefined).length === 1) return;
  throw invalid("params", `give exactly one of ${Object.keys(selectors).join(" and ")}`);
}
