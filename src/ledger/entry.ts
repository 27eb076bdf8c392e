import type { Direction } from "../events/direction.ts";
import { OP_TYPES, type OpType } from "../events/operations.ts";
import type { Changes, Field } from "./balances.ts";

/** The kinds of entry that no wallet operation is named for. */
export const LEDGER_KINDS = [
  "opening",
  "transaction_fee",
  "account_creation_fee",
  "proposal_fee",
  "escrow_fee",
  "escrow_refund",
  "producer_reward",
  "treasury_funding",
  "burn",
  "unexplained",
] as const;

export type EntryKind = OpType | (typeof LEDGER_KINDS)[number];
export const ENTRY_KINDS: readonly EntryKind[] = [...LEDGER_KINDS, ...OP_TYPES];

/** New funds for the account, as opposed to what another account sent it. */
export const INCOME_KINDS = [
  "author_reward",
  "curation_reward",
  "comment_benefactor_reward",
  "producer_reward",
  "treasury_funding",
  "proposal_pay",
  "interest",
] as const satisfies readonly EntryKind[];

/** An entry of one of these is a fee where it lowers what the account owns. */
export const FEE_KINDS = [
  "transaction_fee",
  "account_creation_fee",
  "proposal_fee",
  "escrow_fee",
] as const satisfies readonly EntryKind[];

/** What one operation or rule did to one account. */
export interface Entry {
  account: string;
  kind: EntryKind;
  counterparty: string | null;
  trxId: string | null;
  memo: string | null;
  /** Never empty, and never zero. */
  changes: Changes;
}

/** A move between the account's own balances has none. What it delegates goes out. */
export function directionOf(changes: Changes): Direction | undefined {
  let [rises, falls] = [false, false];
  for (const field in changes) {
    const units = changes[field as Field] as bigint;
    if (units === 0n) continue;
    if (units > 0n === (field === "delegated_vesting_shares")) falls = true;
    else rises = true;
  }
  if (rises === falls) return undefined;
  return rises ? "in" : "out";
}

/** All that a block moved. Its entries have the block's own time and its closing rate. */
export interface BookedBlock {
  number: number;
  time: number;
  /** In the order in which they happened. Witness pay and treasury funding are not among them. */
  entries: Entry[];
  producer: string;
  /** To the producer's `vesting_shares`. */
  producerVests: bigint;
  /** To the treasury's `balance`. */
  treasuryFunding: bigint;
  rate: bigint;
}
