import type { HistoryRequest } from "../../contract/request.ts";
import type { Queries } from "../../queries/queries.ts";

type Method = (queries: Queries, request: HistoryRequest, signal: AbortSignal) => Promise<unknown>;

export const METHODS: ReadonlyMap<string, Method> = new Map<string, Method>([
  ["wallet_history.get_wallet_history", ({ history }, request, signal) => history.page(request, signal)],
  [
    "wallet_history.get_author_rewards",
    ({ history }, request, signal) => history.page(request, signal, "author_reward"),
  ],
  [
    "wallet_history.get_curation_rewards",
    ({ history }, request, signal) => history.page(request, signal, "curation_reward"),
  ],
  ["wallet_history.get_reward_totals", ({ history }, request, signal) => history.totals(request, signal)],
  ["wallet_history.get_reward_series", ({ history }, request, signal) => history.series(request, signal)],
  ["wallet_history.get_status", ({ history }, _, signal) => history.status(signal)],
]);
