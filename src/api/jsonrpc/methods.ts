import { FILTER_FIELDS } from "../../contract/filters.ts";
import { OWNER_FIELDS } from "../../contract/owner.ts";
import { HISTORY_FIELDS } from "../../contract/request.ts";
import type { Queries } from "../../queries/queries.ts";
import type { Abortable } from "../../runtime/waiting.ts";
import { type Params, paramsParser } from "./params.ts";

type Method<Sent> = (queries: Queries, params: Sent, asker: Abortable) => Promise<unknown>;

function method(name: string, fields: readonly (keyof Params)[], answer: Method<Params>): [string, Method<unknown>] {
  const parse = paramsParser(fields);
  return [`wallet_history.${name}`, (queries, sent, asker) => answer(queries, parse(sent), asker)];
}

export const METHODS: ReadonlyMap<string, Method<unknown>> = new Map([
  method("get_wallet_history", [...HISTORY_FIELDS, ...FILTER_FIELDS], ({ history }, request, asker) =>
    history.page(request, asker),
  ),
  method("get_author_rewards", HISTORY_FIELDS, ({ history }, request, asker) =>
    history.page(request, asker, "author_reward"),
  ),
  method("get_curation_rewards", HISTORY_FIELDS, ({ history }, request, asker) =>
    history.page(request, asker, "curation_reward"),
  ),
  method("get_reward_totals", HISTORY_FIELDS, ({ history }, request, asker) => history.totals(request, asker)),
  method("get_reward_series", HISTORY_FIELDS, ({ history }, request, asker) => history.series(request, asker)),
  method("get_status", HISTORY_FIELDS, ({ history }) => history.status()),
  // Each takes only its own fields: balances that ignored a `to` would pass for those of that time.
  method("get_balances", [...OWNER_FIELDS, "block", "at"], ({ ledger }, request, asker) =>
    ledger.balances(request, asker),
  ),
  method(
    "get_ledger",
    [...OWNER_FIELDS, "from", "to", "limit", "cursor", "kinds", "trx_id", "counterparty", ...FILTER_FIELDS],
    ({ ledger }, request, asker) => ledger.page(request, asker),
  ),
  method("get_balance_series", [...OWNER_FIELDS, "from", "to", "interval"], ({ ledger }, request, asker) =>
    ledger.series(request, asker),
  ),
  method("get_positions", ["account", "limit", "cursor"], ({ ledger }, request, asker) =>
    ledger.positions(request, asker),
  ),
  method("get_top_accounts", ["by", "limit", "cursor"], ({ ledger }, request, asker) =>
    ledger.topAccounts(request, asker),
  ),
  method("get_currencies", [], ({ ledger }, _, asker) => ledger.currencies(asker)),
]);
