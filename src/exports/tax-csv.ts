import { BLURT, fromUnits } from "../events/amounts.ts";
import { formatTime } from "../events/time.ts";
import { asText } from "./csv.ts";
import type { Format } from "./format.ts";
import type { LedgerRow } from "./ledger-columns.ts";
import { entriesCsv } from "./ledger-csv.ts";

/** `sent` and `received` are an amount and its currency. */
type Parts = { date: string; sent: string[]; received: string[]; comment: string };

/** A file for a tax tool: in BLURT alone, and without the rows that change nothing that is owned. */
export function taxCsv(name: string, header: string, cellsOf: (row: LedgerRow, parts: Parts) => unknown[]): Format {
  const side = (units: bigint): string[] => (units > 0n ? [fromUnits(units, BLURT), BLURT.symbol] : ["", ""]);
  return entriesCsv({
    name,
    header,
    withEvents: false,
    line(row) {
      const { entry, value } = row;
      if (value === 0n || row.carriedOver) return undefined;
      return cellsOf(row, {
        date: formatTime(entry.time).slice(0, 19).replace("T", " "),
        sent: side(-value),
        received: side(value),
        comment: asText(
          [entry.kind, entry.counterparty && `@${entry.counterparty}`, entry.memo].filter(Boolean).join(" "),
        ),
      }).join();
    },
  });
}
