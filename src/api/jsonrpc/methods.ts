import { FILTER_FIELDS } from "../../contract/filters.ts";
import { HISTORY_FIELDS } from "../../contract/request.ts";
import type { Queries } from "../../queries/queries.ts";
import { type Params, paramsParser } from "./params.ts";

type Method<Sent> = (queries: Queries, params: Sent, signal: AbortSignal) => Promise<unknown>;

function method(name: string, fields: readonly (keyof Params)[], answer: Method<Params>): [string, Method<unknown>] {
  const parse = paramsParser(fields);
  return [`wallet_history.${name}`, (queries, sent, signal) => answer(queries, parse(sent), signal)];
}

export const METHODS: ReadonlyMap<string, Method<unknown>> = new Map([
  method("get_wallet_history", [...HISTORY_FIELDS, ...FILTER_FIELDS], ({ history }, request, signal) =>
    history.page(request, signal),
  ),
  method("get_author_rewards", HISTORY_FIELDS, ({ history }, request, signal) =>
    history.page(request, signal, "author_reward"),
  ),
  method("get_curation_rewards", HISTORY_FIELDS, ({ history }, request, signal) =>
    history.page(request, signal, "curation_reward"),
  ),
  method("get_reward_totals", HISTORY_FIELDS, ({ history }, request, signal) => history.totals(request, signal)),
  method("get_reward_series", HISTORY_FIELDS, ({ history }, request, signal) => history.series(request, signal)),
  method("get_status", HISTORY_FIELDS, ({ history }) => history.status()),
  // Each takes only its own fields: balances that ignored a `to` would pass for those of that time.
  method("get_balances", ["account", "block", "at"], ({ ledger }, request, signal) => ledger.balances(request, signal)),
  method(
    "get_ledger",
    ["account", "from", "to", "limit", "cursor", "kinds", "counterparty", ...FILTER_FIELDS],
    ({ ledger }, request, signal) => ledger.page(request, signal),
  ),
  method("get_balance_series", ["account", "from", "to", "interval"], ({ ledger }, request, signal) =>
    ledger.series(request, signal),
  ),
  method("get_positions", ["account"], ({ ledger }, request, signal) => ledger.positions(request, signal)),
]);
