import { type Asset, BLURT, fromUnits, toUnits, VESTS } from "../events/amounts.ts";
import { RATE, worthOf } from "../ledger/balances.ts";

/** VESTS as Blurt Power, rounded as the ledger does. `vestingRate` is an answer's `vesting_rate`. */
export function toBlurtPower(vests: string, vestingRate: string): string {
  return fromUnits(worthOf(unitsOf("vests", vests, VESTS), unitsOf("vestingRate", vestingRate, RATE)), BLURT);
}

function unitsOf(name: string, decimal: string, { decimals }: Pick<Asset, "decimals">): bigint {
  if (new RegExp(`^-?\\d+\\.\\d{${decimals}}$`).test(decimal)) return toUnits(decimal);
  throw new TypeError(`${name} must be a decimal with ${decimals} places and no symbol, as the API gives it`);
}
