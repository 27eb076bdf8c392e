import type { Field } from "../ledger/balances.ts";
import type { Basis, EntryKind, INCOME_KINDS } from "../ledger/entry.ts";
import type { Covered } from "./answers.ts";

/** A request's fields as a caller sent them. Null means absent. */
export interface LedgerRequest {
  account?: string | null;
  block?: number | null;
  at?: string | null;
  from?: string | null;
  to?: string | null;
  limit?: number | null;
  cursor?: string | null;
  kinds?: readonly string[] | null;
  counterparty?: string | null;
  interval?: string | null;
}

/** Decimals without a symbol: BLURT with 3 places, and VESTS with 6. */
export type Amounts = Record<Field, string>;
export type { Basis };

interface Answer {
  account: string;
  indexer: Covered;
}

export interface AccountBalances extends Answer {
  block_num: number;
  timestamp: string;
  balances: Amounts;
  /** BLURT for one VESTS, with 12 places. */
  vesting_rate: string;
  basis: Basis;
  checked_block: number | null;
}

export interface LedgerEntry {
  /** No other entry has it, and no rebuild changes it. */
  id: string;
  /** 0 for the opening. */
  block_num: number;
  /** Of the event that it was booked from, if from one. */
  block_seq: number | null;
  /** The block's own time. */
  timestamp: string;
  kind: EntryKind;
  counterparty: string | null;
  trx_id: string | null;
  memo: string | null;
  changes: Partial<Amounts>;
  balances: Amounts;
  vesting_rate: string;
  basis: Basis;
  /** Only an `unexplained` entry has it: the block after which its cause lies. */
  since_block?: number;
}

export interface LedgerPage extends Answer {
  items: LedgerEntry[];
  next_cursor: string | null;
}

export interface Income {
  amount: string;
  vesting_amount: string;
  /** In BLURT: `amount`, plus the VESTS at each entry's own rate. */
  value: string;
}

export interface BalancePoint {
  /** The start of the day, week or month. */
  start: string;
  /** At its end, or at the end of the period if that is earlier. */
  balances: Amounts;
  vesting_rate: string;
  /** Only the kinds that it has. */
  income: Partial<Record<(typeof INCOME_KINDS)[number], Income>>;
  /** In BLURT. */
  fees: string;
  basis: Basis;
}

export interface BalanceSeries extends Answer {
  from?: string;
  to?: string;
  interval: string;
  series: BalancePoint[];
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
