import { invalid } from "../contract/errors.ts";
import { BLURT, fromUnits } from "../events/amounts.ts";
import { formatTime } from "../events/time.ts";
import { describeFiat } from "../ledger/prices.ts";
import { asText, CSV_TYPE, csvBody } from "./csv.ts";
import type { Format } from "./format.ts";
import { rowOf } from "./ledger-columns.ts";
import { type TaxRow, TaxRows } from "./tax-rows.ts";

/** `sent`, `received` and `worth` are an amount and its currency. */
type Parts = { account: string; date: string; sent: string[]; received: string[]; worth: string[]; comment: string };

/** A file for a tax tool, whose columns `cellsOf` fills. */
export function taxCsv(name: string, header: string, cellsOf: (row: TaxRow, parts: Parts) => unknown[]): Format {
  const side = (units: bigint): string[] => (units > 0n ? [fromUnits(units, BLURT), BLURT.symbol] : ["", ""]);
  function lineOf(row: TaxRow, account: string, currency = ""): string {
    const cells = cellsOf(row, {
      account,
      date: formatTime(row.time).slice(0, 19).replace("T", " "),
      sent: side(-row.value),
      received: side(row.value),
      worth: row.fiat === null ? ["", ""] : [describeFiat(row.fiat < 0n ? -row.fiat : row.fiat) as string, currency],
      comment: asText(row.estimated ? `estimated: ${row.description}` : row.description),
    });
    return `${cells.join()}\r\n`;
  }
  return {
    ending: `-${name}.csv`,
    type: CSV_TYPE,
    merges: true,
    async open(sources, request, signal) {
      const merge = request.merge?.trim().toLowerCase() ?? "day";
      if (merge !== "day" && merge !== "none") throw invalid("merge", 'expected "day" or "none"');
      const ledger = await sources.ledger.openExport(request, signal);
      ledger.withDetails = false;
      const { start } = ledger;
      const closing = rowOf(start.closing, start);
      const worth = ledger.isFiltered ? undefined : { closing, valuations: await ledger.monthEnds(signal) };
      const rows = new TaxRows({ merges: merge === "day", worth }, start);
      const body = csvBody(ledger, header, async (within) => {
        for (const row of await ledger.read(within)) rows.add(rowOf(row, start));
        return rows
          .take(ledger.done)
          .map((row) => lineOf(row, closing.entry.account, start.prices?.currency))
          .join("");
      });
      return { ...ledger.start, body };
    },
  };
}
