import { formatDay } from "../events/time.ts";
import { readColumns } from "./columns.ts";
import { currenciesIn } from "./currency-signs.ts";
import { type DateOrder, readDays } from "./dates.ts";
import { readDecimals } from "./decimals.ts";
import { faultIn, PriceFileError } from "./errors.ts";
import { readRows } from "./rows.ts";

/** Plain decimals by UTC day, oldest first. Throws a PriceFileError rather than guess. */
export function readPriceFile(text: string, currency: string, order?: DateOrder): Map<number, string> {
  const { heading, records } = readColumns(readRows(text));
  const named = currenciesIn(heading?.text ?? "");
  if (heading && named.length > 0 && !named.includes(currency))
    throw faultIn(heading, `heads prices that are not in ${currency}`);
  const days = readDays(
    records.map(({ date }) => date),
    order,
  );
  const priced = records
    .map(({ price }, index) => ({ ...price, day: days[index] as number }))
    .filter(({ text }) => text);
  if (priced.length === 0) throw new PriceFileError("no day has a price");
  const decimals = readDecimals(priced, currency);
  const prices = new Map<number, string>();
  for (const [index, cell] of priced.entries()) {
    const price = decimals[index] as string;
    const earlier = prices.get(cell.day) ?? price;
    if (earlier !== price) {
      const line = priced.find(({ day }) => day === cell.day)?.line;
      throw faultIn(cell, `is a second price for ${formatDay(cell.day)}: line ${line} has ${earlier}`);
    }
    prices.set(cell.day, price);
  }
  return new Map([...prices].sort(([a], [b]) => a - b));
}
