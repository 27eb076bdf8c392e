import type { Direction } from "../contract/filters.ts";
import { parseAccount } from "../contract/request.ts";
import { INTERVALS } from "../contract/series.ts";
import { normalizeAccount } from "../events/names.ts";
import { isOpType, OP_TYPES, type OpType } from "../events/operations.ts";
import { ENTRY_KINDS, type EntryKind, FEE_KINDS, INCOME_KINDS } from "../ledger/entry.ts";
import { type Dates, datesWithin, type Reach, typedPeriod } from "./period.ts";

const matching = (pattern: RegExp): EntryKind[] => ENTRY_KINDS.filter((kind) => pattern.test(kind));

export const FILTERS: Record<string, { label: string; kinds?: readonly EntryKind[]; direction?: Direction }> = {
  all: { label: "Everything" },
  transfers: { label: "Transfers", kinds: ["transfer"] },
  income: { label: "All income", kinds: INCOME_KINDS, direction: "in" },
  rewards: { label: "Rewards and claims", kinds: matching(/reward|interest/) },
  author: { label: "Author rewards", kinds: ["author_reward"] },
  curation: { label: "Curation rewards", kinds: ["curation_reward"] },
  proposals: { label: "Proposal pay", kinds: ["proposal_pay"] },
  savings: { label: "Savings", kinds: matching(/savings/) },
  power: { label: "Power and delegations", kinds: matching(/vesting/) },
  escrow: { label: "Escrow", kinds: matching(/escrow/) },
  fees: { label: "Fees", kinds: FEE_KINDS },
};

export const BAD_DATE = "Give whole dates that exist, such as 2026-05-01.";

const ROW_FILTERS = ["counterparty", "type", "direction"] as const;
const DEFAULTS = {
  account: "",
  counterparty: "",
  type: "all",
  direction: "",
  from: "",
  to: "",
  interval: "",
  view: "",
  key: "",
};

/** All of the page's state. It lives in the URL. */
export type Search = typeof DEFAULTS;

/** A search as the API takes it. */
export interface Query extends Dates {
  account: string;
  counterparty: string | null;
  direction: Direction | undefined;
  /** For the ledger. Undefined means all. */
  kinds: readonly EntryKind[] | undefined;
  /** For the history, which has none of some kinds. */
  types: readonly OpType[];
}

export function readSearch(source: URLSearchParams | FormData): Search {
  const entries = Object.entries(DEFAULTS).map(([name, fallback]) => [
    name,
    String(source.get(name) || fallback).trim(),
  ]);
  const search = Object.fromEntries(entries) as Search;
  const type = Object.hasOwn(FILTERS, search.type) ? search.type : DEFAULTS.type;
  const isDirected = ["in", "out"].includes(search.direction) && !FILTERS[type]?.direction;
  return {
    ...search,
    type,
    direction: isDirected ? search.direction : DEFAULTS.direction,
    interval: INTERVALS.find((interval) => interval === search.interval) ?? DEFAULTS.interval,
  };
}

export function toUrl(search: Search): string {
  return `?${new URLSearchParams(Object.entries(search).filter(([name, value]) => value !== DEFAULTS[name as keyof Search]))}`;
}

export function searchInUrl(): Search {
  return readSearch(new URLSearchParams(location.search));
}

/** Another account's rows, unfiltered, with the same key, view and period. */
export function urlOfAccount(account: string): string {
  const unfiltered = Object.fromEntries(ROW_FILTERS.map((name) => [name, DEFAULTS[name]]));
  return toUrl({ ...searchInUrl(), ...unfiltered, account });
}

export function narrowsRows({ counterparty, kinds, direction }: Query): boolean {
  return Boolean(counterparty || kinds || direction);
}

export function countFilters(search: Search): number {
  return ([...ROW_FILTERS, "from", "to"] as const).filter((name) => search[name] !== DEFAULTS[name]).length;
}

/** Undefined if the index has nothing of the period. */
export function toQuery(search: Search, reach: Reach): Query | undefined {
  const [dates, kinds] = [datesWithin(typedPeriod(search), reach), FILTERS[search.type]?.kinds];
  return (
    dates && {
      account: parseAccount(search.account),
      counterparty: search.counterparty ? parseAccount(search.counterparty) : null,
      direction: FILTERS[search.type]?.direction ?? ((search.direction as Direction) || undefined),
      kinds,
      types: kinds?.filter(isOpType) ?? OP_TYPES,
      ...dates,
    }
  );
}

/** What is wrong with the search, if anything. */
export function mistakeIn(search: Search): string | undefined {
  for (const label of ["account", "counterparty"] as const) {
    if (search[label] && !normalizeAccount(search[label])) return `Invalid ${label} name. ${brokenRule(search[label])}`;
  }
  const { from, to } = typedPeriod(search);
  if (Number.isNaN(from) || Number.isNaN(to)) return BAD_DATE;
  return from >= to ? "From is after To." : undefined;
}

function brokenRule(typed: string): string {
  const name = typed.replace(/^@/, "");
  if (/[^a-z0-9.-]/i.test(name)) return "It may have only the letters a to z, digits, hyphens and dots.";
  if (name.length < 3 || name.length > 16) return "It must have 3 to 16 characters.";
  const parts = name.split(".");
  const subject = parts.length > 1 ? "Each part between dots" : "It";
  if (parts.some((part) => part.length < 3)) return `${subject} must have at least 3 characters.`;
  if (parts.some((part) => !/^[a-z]/i.test(part))) return `${subject} must start with a letter.`;
  return `${subject} must end with a letter or digit.`;
}
