import type { Params } from "../client/index.ts";
import { parseAccount } from "../contract/request.ts";
import { OP_TYPES, type OpType } from "../events/operations.ts";
import { DAY_SECONDS, formatTime, parseTypedTime } from "../events/time.ts";

const matching = (pattern: RegExp): OpType[] => OP_TYPES.filter((type) => pattern.test(type));

export const FILTERS: Record<string, { label: string; types: readonly OpType[] }> = {
  all: { label: "Everything", types: OP_TYPES },
  transfers: { label: "Transfers", types: ["transfer"] },
  rewards: { label: "All rewards", types: matching(/reward|interest/) },
  author: { label: "Author rewards", types: ["author_reward"] },
  curation: { label: "Curation rewards", types: ["curation_reward"] },
  savings: { label: "Savings", types: matching(/savings/) },
  power: { label: "Power and delegations", types: matching(/vesting/) },
  escrow: { label: "Escrow", types: matching(/escrow/) },
  proposals: { label: "Proposal pay", types: ["proposal_pay"] },
};

const DEFAULTS = { account: "", counterparty: "", type: "all", from: "", to: "", interval: "week", key: "" };

/** All of the page's state. It lives in the URL. */
export type Search = typeof DEFAULTS;

export function readSearch(source: URLSearchParams | FormData): Search {
  const entries = Object.entries(DEFAULTS).map(([name, fallback]) => [
    name,
    String(source.get(name) || fallback).trim(),
  ]);
  const search = Object.fromEntries(entries) as Search;
  return { ...search, type: Object.hasOwn(FILTERS, search.type) ? search.type : DEFAULTS.type };
}

export function toUrl(search: Search): string {
  return `?${new URLSearchParams(Object.entries(search).filter(([name, value]) => value !== DEFAULTS[name as keyof Search]))}`;
}

/** `earliest` is where an incomplete history starts. The API's `to` is exclusive, and a person's last day is not. */
export function toParams({ account, counterparty, type, from, to }: Search, earliest: string | undefined): Params {
  const lastDay = /^\d{4}-\d\d-\d\d$/.test(to) ? parseTypedTime(to) : undefined;
  const end = lastDay === undefined ? to : formatTime(lastDay + DAY_SECONDS);
  const tooEarly = earliest !== undefined && from < earliest && !(end && end <= earliest);
  return {
    account,
    counterparty: counterparty ? parseAccount(counterparty) : null,
    op_types: FILTERS[type]?.types,
    from: (tooEarly ? earliest : from) || null,
    to: end || null,
  };
}

/** What is wrong with the search, if anything. */
export function mistakeIn({ account, counterparty, from, to }: Search): string | undefined {
  for (const [label, name] of Object.entries({ account, counterparty })) {
    try {
      if (name) parseAccount(name);
    } catch {
      return `Invalid ${label} name. A name has up to 16 letters, digits, hyphens and dots. Each part between dots has at least 3, starts with a letter, and ends with a letter or digit.`;
    }
  }
  const [start, end] = [parseTypedTime(from), parseTypedTime(to)];
  if ((from && start === undefined) || (to && end === undefined)) return "Give dates such as 2026-05-01.";
  return start !== undefined && end !== undefined && start > end ? "From is after To." : undefined;
}
