import { fromUnits } from "../events/amounts.ts";
import { BALANCES, type Balances, type Changes, FIELDS, type Field } from "../ledger/balances.ts";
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

/** For a list in which most balances are as they were one item before, and need no printing. */
export function balancesDescriber(): (balances: Balances) => Amounts {
  let last: { balances: Balances; amounts: Amounts } | undefined;
  return (balances) => {
    const amounts = last ? { ...last.amounts } : describeAmounts(balances);
    for (const field in balances) {
      const units = balances[field as Field];
      if (last && units !== last.balances[field as Field])
        amounts[field as Field] = fromUnits(units, BALANCES[field as Field]);
    }
    last = { balances, amounts };
    return amounts;
  };
}
