import { signsOf } from "./currency-signs.ts";
import { type Cell, faultIn } from "./errors.ts";

const SIGN = String.raw`[\p{L}\p{Sc}\uFFFD]`;
const PRICE = new RegExp(
  String.raw`^\+?(?:(${SIGN}+)(?:\. | )?)?([.,]?\d(?:[\d.,'’ ]*\d)?)(?:e([+-]?\d{1,3}))? ?(?:(${SIGN}+)\.?)?$`,
  "iu",
);
const MOST_DIGITS = 60;

/** By decimal mark: the whole part, perhaps in groups of thousands, and the fraction. */
const NOTATIONS = {
  ".": /^(\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+)(?:\.(\d+))?$/,
  ",": /^(\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,(\d+))?$/,
};

export function looksLikePrice(text: string): boolean {
  return /^[-\p{Sc} ]*[.,]?\d[\d.,e+-]*[\p{Sc} ]*$/iu.test(text);
}

/** Exact plain decimals. Whether 1,234 has a fraction is settled by the other prices. */
export function readDecimals(cells: readonly Cell[], currency: string): string[] {
  const isSign = signsOf(currency);
  const prices = cells.map((cell) => ({ cell, readings: readingsOf(cell, currency, isSign) }));
  const marks = new Set(prices.flatMap(({ readings }) => (readings.size === 1 ? [...readings.keys()] : [])));
  return prices.map(({ cell, readings }) => {
    const values = [...new Set(readings.values())];
    if (values.length === 1) return values[0] as string;
    if (marks.size === 1) return readings.get([...marks].join()) as string;
    throw faultIn(cell, `could be ${values.join(" or ")}: save the prices with four decimal places or more`);
  });
}

function readingsOf(cell: Cell, currency: string, isSign: (mark: string) => boolean): Map<string, string> {
  if (/^[^\d]*[-−(][^\d]*\d/.test(cell.text)) throw faultIn(cell, "is negative, and a price must be above zero");
  const [, before, digits, exponent, after] = PRICE.exec(cell.text) ?? [];
  const readings = new Map<string, string>();
  for (const [mark, notation] of Object.entries(NOTATIONS)) {
    const [, whole, fraction = ""] = (digits && notation.exec(digits)) || [];
    // Scientific notation has no thousands.
    if (whole === undefined || (exponent && /\D/.test(whole))) continue;
    readings.set(mark, plainDecimal(whole.replace(/\D/g, ""), fraction, Number(exponent ?? 0)));
  }
  const [value] = readings.values();
  if (!value || value.length > MOST_DIGITS) throw faultIn(cell, "is not a price: write a number, or leave it empty");
  if ([before, after].some((mark) => mark && !isSign(mark))) throw faultIn(cell, `is not a price in ${currency}`);
  if (value === "0") throw faultIn(cell, "is zero: save more decimal places, or leave the price empty");
  return readings;
}

function plainDecimal(whole: string, fraction: string, exponent: number): string {
  const zeros = "0".repeat(Math.abs(exponent));
  const digits = zeros + whole + fraction + zeros;
  const point = zeros.length + whole.length + exponent;
  const [units, rest] = [digits.slice(0, point).replace(/^0+/, ""), digits.slice(point).replace(/0+$/, "")];
  return (units || "0") + (rest && `.${rest}`);
}
