export type { SeriesPoint, Totals } from "../contract/answers.ts";
export type {
  AccountBalances,
  Amounts,
  BalancePoint,
  BalanceSeries,
  Basis,
  Currencies,
  Holdings,
  LedgerEntry,
  LedgerPage,
  Ranking,
  TopAccounts,
} from "../contract/ledger.ts";
export type { WalletEvent } from "../events/event.ts";
export { OP_TYPES, type OpType, type Role } from "../events/operations.ts";
export type { Effect } from "../ledger/event-effects.ts";
export type { Books } from "../proofs/books.ts";
export type { Checkpoint } from "../proofs/checkpoint.ts";
export type { IdentifiedEvent } from "../proofs/event-ids.ts";
export { ProofError } from "../proofs/hash.ts";
export type { Agreement } from "./agreement.ts";
export { toBlurtPower } from "./blurt-power.ts";
export {
  type ClientOptions,
  type HistoryPage,
  WalletHistoryClient,
} from "./client.ts";
export { type FailureReason, WalletHistoryError } from "./errors.ts";
export type { CurrentBalances, CurrentPositions } from "./node-account.ts";
export type { LedgerParams, Params, SubscriptionParams } from "./params.ts";
export type { WholePositions as AccountPositions } from "./positions.ts";
export type { Answered, SourcedEvent } from "./source.ts";
export type { SubscriptionOptions } from "./subscription.ts";
export {
  HistoryChangedError,
  HistoryVerifier,
  type VerifiedAccount,
  type VerifiedBalances,
  type VerifierOptions,
} from "./verifier.ts";
