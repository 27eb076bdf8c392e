import type { Asset } from "../events/amounts.ts";

const BASE = 10_000;
// Six groups hold the 24 whole digits of an amount, and two more take the carries.
const WHOLE_GROUPS = 8;
const GROUPS = WHOLE_GROUPS + 2;
const FOUR_DIGITS = Array.from({ length: BASE }, (_, group) => String(group).padStart(4, "0"));

/** An exact sum of fields that `CopyBuffer.numeric` wrote: long addition on their groups of four digits. */
export class NumericSum {
  empty = true;
  private readonly groups = new Float64Array(GROUPS);

  constructor(private readonly asset: Asset) {}

  /** A null field adds nothing. */
  add(view: DataView, field: number): void {
    if (view.getInt32(field) < 0) return;
    const start = WHOLE_GROUPS - 1 - view.getInt16(field + 6);
    for (let group = view.getInt16(field + 4) - 1; group >= 0; group--) {
      this.groups[start + group] = (this.groups[start + group] as number) + view.getInt16(field + 12 + 2 * group);
    }
    this.empty = false;
  }

  /** Returns the sum as a decimal, perhaps with leading zeros, and starts again. */
  take(): string {
    const { groups } = this;
    let top = 0;
    while (top < WHOLE_GROUPS - 1 && groups[top] === 0) top++;
    let text = "";
    let carry = 0;
    for (let group = GROUPS - 1; group >= top; group--) {
      const value = (groups[group] as number) + carry;
      carry = Math.floor(value / BASE);
      groups[group] = 0;
      text = FOUR_DIGITS[value - carry * BASE] + text;
      if (group === WHOLE_GROUPS) text = `.${text.slice(0, this.asset.decimals)}`;
    }
    this.empty = true;
    return carry > 0 ? carry + text : text;
  }
}
