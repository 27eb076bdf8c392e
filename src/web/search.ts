import type { Direction } from "../contract/filters.ts";
import type { Ranking } from "../contract/ledger.ts";
import { MOST_ACCOUNTS, splitAccounts } from "../contract/owner.ts";
import { parseAccount } from "../contract/request.ts";
import { INTERVALS } from "../contract/series.ts";
import { normalizeAccount } from "../events/names.ts";
import { isOpType, OP_TYPES, type OpType } from "../events/operations.ts";
import type { Period } from "../events/time.ts";
import { Zone } from "../events/zone.ts";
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

export const RANKING_LABELS: Record<Ranking, string> = {
  owned: "All that is owned",
  balance: "Liquid",
  savings_balance: "Savings",
  vesting_shares: "Blurt Power",
  delegated_vesting_shares: "Lent",
  received_vesting_shares: "Borrowed",
};

export const BAD_DATE = "Give whole dates that exist, such as 2026-05-01.";

const ROW_FILTERS = ["counterparty", "type", "direction"] as const;
const DEFAULTS = {
  /** One name, or several with commas or spaces between. */
  account: "",
  counterparty: "",
  type: "all",
  direction: "",
  from: "",
  to: "",
  interval: "",
  timezone: "",
  currency: "",
  by: "owned",
  key: "",
};

/** All of the page's state. It lives in the URL. */
export type Search = typeof DEFAULTS;

export interface Owner {
  accounts: string[];
  timezone: string | undefined;
  currency: string | undefined;
}

/** A search as the API takes it. */
export interface Query extends Owner, Dates {
  counterparty: string | null;
  direction: Direction | undefined;
  /** For the ledger. Undefined means all. */
  kinds: readonly EntryKind[] | undefined;
  /** For plain events, which have none of some kinds. */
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
    // The API's own name for several.
    account: search.account || String(source.get("accounts") ?? "").trim(),
    currency: search.currency.toUpperCase(),
    by: Object.hasOwn(RANKING_LABELS, search.by) ? search.by : DEFAULTS.by,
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

/** Another account's rows, unfiltered, with the same key, period, zone and currency. */
export function urlOfAccount(account: string): string {
  const search = searchInUrl();
  return toUrl(following(search, { ...search, account }, true));
}

/** The search that follows another. Other accounts do not inherit the filters on the rows. */
export function following(
  before: Search,
  typed: Search,
  clears = namesIn(before).join() !== namesIn(typed).join(),
): Search {
  const inherited = clears ? ROW_FILTERS.filter((name) => typed[name] === before[name]) : [];
  const cleared = Object.fromEntries(inherited.map((name) => [name, DEFAULTS[name]]));
  return { ...typed, ...cleared, by: typed.account ? DEFAULTS.by : typed.by };
}

function namesIn({ account }: Search): string[] {
  return [...new Set(splitAccounts([account])?.map((name) => normalizeAccount(name) ?? name))].sort();
}

export function ownerOf(search: Search): Owner {
  return {
    accounts: namesIn(search),
    timezone: Zone.named(search.timezone)?.name,
    currency: search.currency || undefined,
  };
}

export function periodOf(search: Search): Period {
  return typedPeriod(search, Zone.named(search.timezone) ?? Zone.UTC);
}

export function narrowsRows({ counterparty, kinds, direction }: Query): boolean {
  return Boolean(counterparty || kinds || direction);
}

export function countFilters(search: Search): number {
  return ([...ROW_FILTERS, "from", "to"] as const).filter((name) => search[name] !== DEFAULTS[name]).length;
}

/** Undefined if the index has nothing of the period. */
export function toQuery(search: Search, reach: Reach): Query | undefined {
  const [dates, kinds] = [datesWithin(periodOf(search), reach), FILTERS[search.type]?.kinds];
  return (
    dates && {
      ...ownerOf(search),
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
  const names = namesIn(search);
  const bad = search.account && (names.length > 0 ? names : [search.account]).find((name) => !normalizeAccount(name));
  if (bad) return `Invalid account name${names.length > 1 ? ` “${bad}”` : ""}. ${brokenRule(bad)}`;
  if (names.length > MOST_ACCOUNTS) return `Give at most ${MOST_ACCOUNTS} accounts.`;
  if (search.counterparty && !normalizeAccount(search.counterparty))
    return `Invalid counterparty name. ${brokenRule(search.counterparty)}`;
  if (search.timezone && !Zone.named(search.timezone))
    return "Unknown time zone. Give a name such as Europe/London, or UTC.";
  const { from, to } = periodOf(search);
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
