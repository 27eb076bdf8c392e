import { fromUnits } from "../events/amounts.ts";
import { BALANCES, type Balances, type Changes, FIELDS } from "../ledger/balances.ts";
import type { Amounts } from "./ledger.ts";

export function describeAmounts(balances: Balances): Amounts;
export function describeAmounts(changes: Changes): Partial<Amounts>;
export function describeAmounts(changes: Changes): Partial<Amounts> {
  const amounts: Partial<Amounts> = {};
  for (const field of FIELDS) {
    const units = changes[field];
    if (units !== undefined) amounts[field] = fromUnits(units, BALANCES[field]);
  }
  return amounts;
}
