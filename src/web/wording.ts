import type { Effect } from "../client/index.ts";
import { MOVEMENT_LABELS } from "../contract/wording.ts";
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

export const EFFECT_LABELS: Record<Effect, string> = { ...MOVEMENT_LABELS, routed_out: "Routed to others" };

/** Exact, with thousands set apart. */
export function quantity(decimal: string, symbol: string): string {
  return `${decimal.replace(/\B(?=(\d{3})+\.)/g, ",")} ${symbol}`;
}

export function isZero(decimal: string | null | undefined): boolean {
  return !/[1-9]/.test(decimal ?? "");
}

/** With a plus or a true minus sign. */
export function signed(amount: string): string {
  return amount.startsWith("-") ? amount.replace("-", "−") : `+${amount}`;
}

/** To the cent, or to two digits where that would show nothing. */
export function money(decimal: string | null | undefined, currency: string): string {
  if (decimal == null) return "no price";
  const value = Number(decimal);
  const digits =
    value !== 0 && Math.abs(value) < 0.01
      ? { maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `${value.toLocaleString("en", digits).replace("-", "−")} ${currency}`;
}

export function grouped(count: number): string {
  return count.toLocaleString("en");
}
