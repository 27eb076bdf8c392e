import type { Effect } from "../client/index.ts";
import type { Field } from "../ledger/balances.ts";

export const FIELD_LABELS: Record<Field, string> = {
  balance: "Liquid",
  savings_balance: "Savings",
  reward_blurt_balance: "Unclaimed BLURT",
  pending_savings_balance: "Leaving savings",
  escrow_balance: "In escrow",
  vesting_shares: "Blurt Power",
  reward_vesting_balance: "Unclaimed power",
  delegated_vesting_shares: "Lent",
  received_vesting_shares: "Borrowed",
};

export { INCOME_LABELS, type IncomeKind } from "../contract/wording.ts";

export const EFFECT_LABELS: Record<Effect, string> = {
  earned: "Earned",
  moved_in: "Came in",
  moved_out: "Went out",
  routed_out: "Routed to others",
  moved_within: "Own funds",
  announced: "Notice only",
};

/** Exact, with thousands set apart. */
export function quantity(decimal: string, symbol: string): string {
  return `${decimal.replace(/\B(?=(\d{3})+\.)/g, ",")} ${symbol}`;
}

export function isZero(decimal: string | null | undefined): boolean {
  return !/[1-9]/.test(decimal ?? "");
}

export function readableTime(timestamp: string): string {
  return timestamp.slice(0, 16).replace("T", " ");
}

export function grouped(count: number): string {
  return count.toLocaleString("en");
}
