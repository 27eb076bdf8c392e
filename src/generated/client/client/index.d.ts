export { changeOf, type Effect } from "../events/effects.js";
export type { WalletEvent } from "../events/event.js";
export { OP_TYPES, type OpType, type Role } from "../events/operations.js";
export type { SeriesPoint, Totals } from "../history/answers.js";
export { type Answered, type ClientOptions, type HistoryPage, type Params, WalletHistoryClient } from "./client.js";
export { WalletHistoryError } from "./rpc.js";
