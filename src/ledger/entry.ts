import type { Direction } from "../events/direction.ts";
import { isOpType, OP_TYPES, OPERATIONS, type OpType } from "../events/operations.ts";
import type { Balances, Changes, Field } from "./balances.ts";

/** The kinds of entry that no wallet operation is named for. Their ids follow those of the operations. */
const OWN_KIND_IDS = {
  opening: 32,
  transaction_fee: 33,
  account_creation_fee: 34,
  proposal_fee: 35,
  escrow_fee: 36,
  escrow_refund: 37,
  producer_reward: 38,
  treasury_funding: 39,
  burn: 40,
  unexplained: 41,
};

export type EntryKind = OpType | keyof typeof OWN_KIND_IDS;

/** The numbers under which the kinds are stored. They never change. */
export const KIND_IDS = {
  ...OWN_KIND_IDS,
  ...Object.fromEntries(OP_TYPES.map((type) => [type, OPERATIONS[type].id])),
} as Readonly<Record<EntryKind, number>>;
export const ENTRY_KINDS = Object.keys(KIND_IDS) as readonly EntryKind[];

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

export const IS_FEE: ReadonlySet<EntryKind> = new Set(FEE_KINDS);
export const IS_INCOME: ReadonlySet<EntryKind> = new Set(INCOME_KINDS);

/** What one operation or rule did to one account. */
export interface Entry {
  account: string;
  kind: EntryKind;
  /** Tells it from the account's others of its kind in the block. For an operation, it is the event's `block_seq`. */
  place: number;
  counterparty: string | null;
  trxId: string | null;
  memo: string | null;
  /** Never empty, and never zero. */
  changes: Changes;
  /** The chain does not state its amount, and the known rules do not give it. */
  guessed: boolean;
}

/** A block's number, time and closing rate. */
export interface Moment {
  number: number;
  time: number;
  rate: bigint;
}

export type Basis = "exact" | "estimated";

/** An entry as it is answered: with the account's adjustments, and its balances afterwards. */
export interface ListedEntry extends Omit<Entry, "guessed">, Moment {
  balances: Balances;
  basis: Basis;
  /** For an unexplained one, the block after which its cause lies. */
  since?: number;
}

/** One that no transaction and no other account has a part in. */
export function plainEntry(account: string, kind: EntryKind, changes: Changes): Entry {
  return { account, kind, place: 0, counterparty: null, trxId: null, memo: null, changes, guessed: false };
}

/** No other entry of any account has it, and it depends on the entry's own block alone. */
export function idOf({ account, number, kind, place }: ListedEntry): string {
  return `${account}-${number}-${kind}-${place}`;
}

export function blockSeqOf({ kind, place }: Pick<Entry, "kind" | "place">): number | null {
  return isOpType(kind) ? place : null;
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
export interface BookedBlock extends Moment {
  /** In the order in which they happened. Witness pay and treasury funding are not among them. */
  entries: Entry[];
  producer: string;
  /** To the producer's `vesting_shares`. */
  producerVests: bigint;
  /** To the treasury's `balance`. */
  treasuryFunding: bigint;
}
