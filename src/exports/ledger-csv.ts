import { asText, CSV_TYPE, csvBody } from "./csv.ts";
import type { Format } from "./format.ts";
import { LEDGER_COLUMNS, type LedgerRow, rowOf } from "./ledger-columns.ts";

const HEADER = `\uFEFF${LEDGER_COLUMNS.map(({ name }) => name).join()},last_row`;

export const LEDGER_CSV: Format = {
  ending: "-ledger.csv",
  type: CSV_TYPE,
  async open(sources, request, signal) {
    const ledger = await sources.ledger.openExport(request, signal);
    const body = csvBody(ledger, HEADER, async (within) => {
      const rows = await ledger.read(within);
      return rows.map((row, place) => lineOf(rowOf(row), ledger.done && place === rows.length - 1)).join("");
    });
    return { ...ledger.start, body };
  },
};

function lineOf(row: LedgerRow, isLast: boolean): string {
  const cells = LEDGER_COLUMNS.map(({ type, cell }) => (type === "text" ? asText(cell(row)) : cell(row)));
  return `${cells.join()},${isLast ? "true" : ""}\r\n`;
}
