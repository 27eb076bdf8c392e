import type { Field, Ranking } from "../ledger/balances.ts";
import type { Basis, EntryKind, INCOME_KINDS } from "../ledger/entry.ts";
import type { Movement } from "../ledger/movement.ts";
import type { Covered } from "./answers.ts";
import type { OwnerRequest } from "./owner.ts";

/** A request's fields as a caller sent them. Null means absent. */
export interface LedgerRequest extends OwnerRequest {
  block?: number | null;
  at?: string | null;
  from?: string | null;
  to?: string | null;
  limit?: number | null;
  cursor?: string | null;
  kinds?: readonly string[] | null;
  counterparty?: string | null;
  interval?: string | null;
  trx_id?: string | null;
  by?: string | null;
}

/** Decimals without a symbol: BLURT with 3 places, and VESTS with 6. */
export type Amounts = Record<Field, string>;
export type { Basis, Ranking };

interface Answer {
  /** Several are in the order of their names, with commas between. */
  account: string;
  indexer: Covered;
}

interface OwnerAnswer extends Answer {
  /** Both only if they were asked for. */
  timezone?: string;
  currency?: string;
}

/** Only with a `currency`. Both are null for a day without a price. */
export interface Valued {
  /** Of one BLURT. */
  price?: string | null;
  /** With 8 places. */
  fiat_value?: string | null;
}

/** `fiat_value` is of all that is owned. */
export interface Holdings extends Valued {
  account: string;
  balances: Amounts;
  basis: Basis;
  /** Of several accounts, the oldest. */
  checked_block: number | null;
  /** Of several accounts, whether all do. */
  exists: boolean;
}

export interface AccountBalances extends OwnerAnswer, Holdings {
  block_num: number;
  timestamp: string;
  /** BLURT for one VESTS, with 12 places. */
  vesting_rate: string;
  /** Only if `accounts` was given. */
  accounts?: Holdings[];
}

/** `fiat_value` is of the change in what is owned. */
export interface LedgerEntry extends Valued {
  /** No other entry has it, and no rebuild changes it. */
  id: string;
  account: string;
  /** 0 for the opening. */
  block_num: number;
  /** Of the event that it was booked from, if from one. */
  block_seq: number | null;
  /** The block's own time. */
  timestamp: string;
  kind: EntryKind;
  /** A payment between two of the `accounts` is `moved_within`. */
  effect: Movement["effect"];
  counterparty: string | null;
  trx_id: string | null;
  memo: string | null;
  changes: Partial<Amounts>;
  /** After it. Of several accounts, their sum. */
  balances: Amounts;
  vesting_rate: string;
  basis: Basis;
  /** Only an `unexplained` entry has it: the block after which its cause lies. */
  since_block?: number;
}

export interface LedgerPage extends OwnerAnswer {
  items: LedgerEntry[];
  next_cursor: string | null;
}

export interface Income {
  amount: string;
  vesting_amount: string;
  /** In BLURT: `amount`, plus the VESTS at each entry's own rate. */
  value: string;
  /** Each entry at the price of its UTC day. Null if one has none. */
  fiat_value?: string | null;
}

/** `fiat_value` is of all that is owned at its end, at the price of its last day. */
export interface BalancePoint extends Valued {
  /** The start of the day, week or month. */
  start: string;
  /** At its end, or at the end of the period if that is earlier. */
  balances: Amounts;
  vesting_rate: string;
  /** Only the kinds that it has. */
  income: Partial<Record<(typeof INCOME_KINDS)[number], Income>>;
  /** In BLURT. */
  fees: string;
  fees_fiat_value?: string | null;
  basis: Basis;
}

export interface BalanceSeries extends OwnerAnswer {
  from?: string;
  to?: string;
  interval: string;
  series: BalancePoint[];
  /** Only with a `currency`: the dates for which a figure lacks its price. */
  days_without_price?: string[];
}

export interface TopAccounts {
  by: Ranking;
  block_num: number;
  timestamp: string;
  vesting_rate: string;
  /** Largest first. `owned` is in BLURT, with VESTS at `vesting_rate`. */
  items: { account: string; owned: string; balances: Amounts; basis: Basis }[];
  next_cursor: string | null;
  indexer: Covered;
}

export interface Currencies {
  /** `made_up` is true for the demo's prices. */
  items: { currency: string; first_day: string; last_day: string; made_up: boolean }[];
}

export interface Delegation {
  delegator: string;
  delegatee: string;
  vesting_shares: string;
}

export interface AccountPositions extends Answer {
  block_num: number;
  delegations_out: Delegation[];
  delegations_in: Delegation[];
  expiring_delegations: { vesting_shares: string; expiration: string }[];
  savings_withdrawals: { request_id: number; to: string; amount: string; memo: string; complete: string }[];
  escrows: {
    escrow_id: number;
    to: string;
    agent: string;
    blurt_balance: string;
    pending_fee: string;
    ratification_deadline: string;
    escrow_expiration: string;
    to_approved: boolean;
    agent_approved: boolean;
    disputed: boolean;
  }[];
  /** `percent` is in hundredths of a percent, as the node has it. */
  withdraw_routes: { to_account: string; percent: number; auto_vest: boolean }[];
  power_down: { weekly_amount: string; next_date: string; remaining: string } | null;
  /** For the rest of the lists that were longer than the limit. */
  next_cursor: string | null;
}
