// What a caller may pass to the client, and how it is read.
import { invalid } from "../contract/errors.ts";
import { type Direction, FILTER_FIELDS, type FilterRequest, parseFilters } from "../contract/filters.ts";
import type { LedgerRequest } from "../contract/ledger.ts";
import {
  HISTORY_FIELDS,
  type HistoryRequest,
  parseAccount,
  parseCounterparty,
  parseOpTypes,
  parsePeriod,
} from "../contract/request.ts";
import type { Interval } from "../contract/series.ts";
import { parseAccounts } from "../contract/watched.ts";
import type { OpType } from "../events/operations.ts";
import type { EntryKind } from "../ledger/entry.ts";
import { failure } from "./errors.ts";
import type { Query, Selection } from "./source.ts";

interface FilterParams {
  direction?: Direction | null;
  /** The whole memo, exactly. */
  memo?: string | null;
}

export type Params = Omit<HistoryRequest, "op_types" | "interval"> &
  FilterParams & {
    account: string;
    op_types?: readonly OpType[] | null;
    interval?: Interval | null;
  };

export type SubscriptionParams = Pick<Params, "op_types" | "counterparty" | "direction" | "memo"> & OneOrSeveral;

/** A subscription's parameters after checking. */
export interface Watch extends Selection {
  accounts: readonly string[];
}

const TIME_FIELDS = ["from", "to", "at"] as const;
export type Dated<Fields> = {
  [Name in keyof Fields]: Name extends (typeof TIME_FIELDS)[number] ? Fields[Name] | Date : Fields[Name];
};

/** A wrong literal does not compile. Text that is only known at run time, such as a form's, is checked then. */
export type WithInterval<Fields, Text> = (Fields extends unknown ? Omit<Dated<Fields>, "interval"> : never) & {
  interval?: (string extends Text ? Text : Interval) | null;
};

type OneOrSeveral = { account: string; accounts?: never } | { accounts: readonly string[]; account?: never };
export type LedgerFields<Field extends keyof LedgerRequest> = Pick<LedgerRequest, Field | "timezone" | "currency"> &
  OneOrSeveral;
export type LedgerParams = LedgerFields<"from" | "to" | "limit" | "cursor" | "counterparty" | "trx_id"> &
  FilterParams & { kinds?: readonly EntryKind[] | null };

export function withoutDates<Fields>(params: Dated<Fields>): Fields {
  const fields: Record<string, unknown> = { ...params };
  for (const name of TIME_FIELDS) {
    const time = fields[name];
    if (!(time instanceof Date)) continue;
    if (Number.isNaN(time.getTime())) throw invalid(name, "it is an invalid Date");
    fields[name] = time.toISOString();
  }
  return fields as Fields;
}

type FilteredRequest = HistoryRequest & FilterRequest;

function refuseUnknown(params: object, known: readonly string[]): void {
  const unknown = Object.keys(params).find((name) => !known.includes(name));
  if (unknown) throw failure("malformed", `invalid params: unknown parameter "${unknown}"`);
}

function parseSelection(params: FilteredRequest): Selection {
  return {
    types: parseOpTypes(params.op_types),
    counterparty: parseCounterparty(params.counterparty),
    ...parseFilters(params),
  };
}

export function parseQuery(given: Dated<FilteredRequest>): Query {
  const params = withoutDates<FilteredRequest>(given);
  refuseUnknown(params, [...HISTORY_FIELDS, ...FILTER_FIELDS]);
  return {
    account: parseAccount(params.account),
    // A period that is too long for the indexer is split.
    period: parsePeriod(params, Number.POSITIVE_INFINITY),
    ...parseSelection(params),
  };
}

export function parseWatch(params: SubscriptionParams): Watch {
  refuseUnknown(params, ["account", "accounts", "op_types", "counterparty", ...FILTER_FIELDS]);
  const { account, accounts } = params;
  if (account != null && accounts != null) throw invalid("accounts", "give either account or accounts");
  return { accounts: accounts == null ? [parseAccount(account)] : parseAccounts(accounts), ...parseSelection(params) };
}

export function parseForSums(params: Dated<FilteredRequest>): Query {
  const filter = (["counterparty", ...FILTER_FIELDS] as const).find((name) => params[name] != null);
  if (filter) throw invalid(filter, "sums of rewards cannot be filtered by it");
  return parseQuery(params);
}
