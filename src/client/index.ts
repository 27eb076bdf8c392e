export { changeOf, type Effect } from "../events/effects.ts";
export type { WalletEvent } from "../events/event.ts";
export { OP_TYPES, type OpType, type Role } from "../events/operations.ts";
export type { SeriesPoint, Totals } from "../history/answers.ts";
export { type Answered, type ClientOptions, type HistoryPage, type Params, WalletHistoryClient } from "./client.ts";
export { WalletHistoryError } from "./rpc.ts";
