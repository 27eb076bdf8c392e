// What a caller may pass to the client, and how it is read.
import { invalid } from "../contract/errors.ts";
import type { Filters } from "../contract/filters.ts";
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
import type { OpType } from "../events/operations.ts";
import { INVALID_PARAMS, WalletHistoryError } from "./rpc.ts";
import type { Query } from "./source.ts";

export type Params = Omit<HistoryRequest, "op_types" | "interval"> & {
  account: string;
  op_types?: readonly OpType[] | null;
  interval?: Interval | null;
};

const TIME_FIELDS = ["from", "to", "at"] as const;
export type Dated<Fields> = {
  [Name in keyof Fields]: Name extends (typeof TIME_FIELDS)[number] ? Fields[Name] | Date : Fields[Name];
};

/** A wrong literal does not compile. Text that is only known at run time, such as a form's, is checked then. */
export type WithInterval<Fields, Text> = Omit<Dated<Fields>, "interval"> & {
  interval?: (string extends Text ? Text : Interval) | null;
};

export type LedgerFields<Field extends keyof LedgerRequest> = Pick<LedgerRequest, Field> & { account: string };
export type LedgerParams = LedgerFields<"from" | "to" | "limit" | "cursor" | "kinds" | "counterparty"> & Filters;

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

export function parseQuery(given: Dated<HistoryRequest>): Query {
  const params = withoutDates<HistoryRequest>(given);
  const unknown = Object.keys(params).find((name) => !HISTORY_FIELDS.includes(name as keyof Params));
  if (unknown) throw new WalletHistoryError(INVALID_PARAMS, `invalid params: unknown parameter "${unknown}"`);
  return {
    account: parseAccount(params.account),
    // A period that is too long for the indexer is split.
    period: parsePeriod(params, Number.POSITIVE_INFINITY),
    types: parseOpTypes(params.op_types),
    counterparty: parseCounterparty(params.counterparty),
  };
}

export function parseForSums(params: Dated<HistoryRequest>): Query {
  if (params.counterparty != null) throw invalid("counterparty", "rewards have none, so sums cannot be filtered by it");
  return parseQuery(params);
}
