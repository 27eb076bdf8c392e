// Balances as a person counts them: in BLURT and Blurt Power.
import { toBlurtPower } from "../client/index.ts";
import type { Amounts } from "../contract/ledger.ts";
import { BLURT, fromUnits, toUnits } from "../events/amounts.ts";
import { BALANCES, type Changes, FIELDS, type Field, OWNED_FIELDS, worthOf } from "../ledger/balances.ts";
import { describeFiat } from "../ledger/prices.ts";
import { quantity } from "./wording.ts";

/** What is owned of these balances, in units of BLURT: the BLURT, and the Blurt Power. */
export function ownedIn(amounts: Partial<Amounts>, rate: string): [blurt: bigint, power: bigint] {
  const sum = (inBlurt: boolean): bigint =>
    sumOf(
      OWNED_FIELDS.filter((field) => (BALANCES[field] === BLURT) === inBlurt).map((field) =>
        toUnits(amounts[field] ?? null),
      ),
    );
  return [sum(true), worthOf(sum(false), toUnits(rate))];
}

export function valueIn(amounts: Partial<Amounts>, rate: string): bigint {
  return sumOf(ownedIn(amounts, rate));
}

export function sumOf(units: readonly bigint[]): bigint {
  return units.reduce((sum, part) => sum + part, 0n);
}

/** Null if one lacks its price. */
export function sumOfFiat(values: readonly (string | null | undefined)[], times = 1n): string | null {
  return values.includes(null) ? null : describeFiat(times * sumOf(values.map((value) => toUnits(value ?? null))));
}

export function unitsOf(amounts: Partial<Amounts>): Changes {
  return Object.fromEntries(FIELDS.map((field) => [field, toUnits(amounts[field] ?? null)]));
}

export function blurt(units: bigint): string {
  return quantity(fromUnits(units, BLURT), "BLURT");
}

export function power(vests: string, rate: string): string {
  return quantity(toBlurtPower(vests, rate), "BP");
}

export function amountOf(field: Field, amount: string, rate: string): string {
  return BALANCES[field] === BLURT ? quantity(amount, "BLURT") : power(amount, rate);
}
