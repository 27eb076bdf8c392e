export interface Asset {
  symbol: "BLURT" | "VESTS";
  decimals: number;
  /** An amount as a node prints it. The store holds 24 digits before the point. */
  pattern: RegExp;
}

export const BLURT: Asset = { symbol: "BLURT", decimals: 3, pattern: /^(?:0|[1-9]\d{0,23})\.\d{3} BLURT$/ };
export const VESTS: Asset = { symbol: "VESTS", decimals: 6, pattern: /^(?:0|[1-9]\d{0,23})\.\d{6} VESTS$/ };

/** "1.500 BLURT" gives "1.500". Anything but an amount of this asset gives undefined. */
export function parseAmount(value: unknown, asset: Asset): string | undefined {
  return typeof value === "string" && asset.pattern.test(value) ? value.slice(0, -asset.symbol.length - 1) : undefined;
}

/** A decimal that has all of its asset's places, as a count of the smallest unit. */
export function toUnits(decimal: string | null): bigint {
  return decimal === null ? 0n : BigInt(decimal.replace(".", ""));
}

export function fromUnits(units: bigint, { decimals }: Pick<Asset, "decimals">): string {
  if (units < 0n) return `-${fromUnits(-units, { decimals })}`;
  const digits = `${units}`;
  const whole = digits.length - decimals;
  return whole > 0 ? `${digits.slice(0, whole)}.${digits.slice(whole)}` : `0.${digits.padStart(decimals, "0")}`;
}

/** The number that these ASCII digits spell. */
export function digitsIn(bytes: Uint8Array, from: number, to: number): number {
  let value = 0;
  for (let at = from; at < to; at++) value = value * 10 + ((bytes[at] as number) - 0x30);
  return value;
}
