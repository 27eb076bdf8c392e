import { asText, CSV_TYPE, csvBody } from "./csv.ts";
import type { Format } from "./format.ts";
import { LEDGER_COLUMNS, type LedgerRow, rowOf } from "./ledger-columns.ts";

interface Layout {
  name: string;
  header: string;
  /** Whether it has columns from the event behind an entry. */
  withEvents: boolean;
  /** Undefined for a row that the format leaves out. */
  line(row: LedgerRow, isLast: boolean): string | undefined;
}

/** A CSV file with a line for each entry. */
export function entriesCsv({ name, header, withEvents, line }: Layout): Format {
  return {
    ending: `-${name}.csv`,
    type: CSV_TYPE,
    async open(sources, request, signal) {
      const ledger = await sources.ledger.openExport(request, signal);
      ledger.withEvents = withEvents;
      const body = csvBody(ledger, header, async (within) => {
        const rows = await ledger.read(within);
        const lines = rows.flatMap((row, place) => line(rowOf(row), ledger.done && place === rows.length - 1) ?? []);
        return lines.map((text) => `${text}\r\n`).join("");
      });
      return { ...ledger.start, body };
    },
  };
}

export const LEDGER_CSV: Format = entriesCsv({
  name: "ledger",
  header: `\uFEFF${LEDGER_COLUMNS.map(({ name }) => name).join()},last_row`,
  withEvents: true,
  line(row, isLast) {
    const cells = LEDGER_COLUMNS.map(({ type, cell }) => (type === "text" ? asText(cell(row)) : cell(row)));
    return `${cells.join()},${isLast ? "true" : ""}`;
  },
});
