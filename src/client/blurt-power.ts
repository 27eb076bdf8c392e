import { BLURT, fromUnits, toUnits } from "../events/amounts.ts";

/** VESTS as Blurt Power, rounded towards zero to 3 places. `vestingRate` is an answer's `vesting_rate`. */
export function toBlurtPower(vests: string, vestingRate: string): string {
  const places = placesOf("vests", vests) + placesOf("vestingRate", vestingRate);
  const product = toUnits(vests) * toUnits(vestingRate) * 10n ** BigInt(BLURT.decimals);
  return fromUnits(product / 10n ** BigInt(places), BLURT);
}

function placesOf(name: string, decimal: string): number {
  const match = typeof decimal === "string" && /^-?\d+(?:\.(\d+))?$/.exec(decimal);
  if (!match) throw new TypeError(`${name} must be a decimal string without a symbol, such as "1.500000"`);
  return match[1]?.length ?? 0;
}
