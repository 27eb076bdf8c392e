import { BLURT, fromUnits } from "../events/amounts.ts";

/** A value in a currency. One fee is worth far less than a cent. */
export const FIAT = { decimals: 8 };
const PRICE_PLACES = 20;
const SCALE = 10n ** BigInt(PRICE_PLACES + BLURT.decimals - FIAT.decimals);

/** In the smallest units of `FIAT`, or null where a price is lacking. */
export type Fiat = bigint | null;

/** What one BLURT cost on each day, counted from 1970. */
export class Prices {
  private readonly units = new Map<number, bigint>();

  constructor(
    readonly currency: string,
    private readonly decimals: ReadonlyMap<number, string>,
    readonly madeUp = false,
  ) {
    for (const [day, price] of decimals) {
      const [whole, fraction = ""] = price.split(".");
      this.units.set(day, BigInt(whole + fraction.slice(0, PRICE_PLACES).padEnd(PRICE_PLACES, "0")));
    }
  }

  on(day: number): string | null {
    return this.decimals.get(day) ?? null;
  }

  /** Rounded to the nearest, and the same for a negative amount as for a positive one. */
  valueOf(blurt: bigint, day: number): Fiat {
    const price = this.units.get(day);
    if (price === undefined) return null;
    return (blurt * price + (blurt < 0n ? -SCALE : SCALE) / 2n) / SCALE;
  }
}

export function addFiat(one: Fiat, other: Fiat, times = 1n): Fiat {
  return one === null || other === null ? null : one + times * other;
}

export function describeFiat(value: Fiat): string | null {
  return value === null ? null : fromUnits(value, FIAT);
}
