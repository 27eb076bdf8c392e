import type { ExportedEntry, Terms } from "../queries/ledger/exported.ts";
import { asText, CSV_TYPE, csvBody } from "./csv.ts";
import type { ExportBody, Format } from "./format.ts";
import { type Column, ledgerColumns, rowOf } from "./ledger-columns.ts";

interface Rows {
  done: boolean;
  start: Terms;
  read(signal?: AbortSignal): Promise<ExportedEntry[]>;
}

export const LEDGER_CSV: Format = {
  ending: "-ledger.csv",
  type: CSV_TYPE,
  async open(sources, request, signal) {
    const ledger = await sources.ledger.openExport(request, signal);
    return { ...ledger.start, body: bodyOf(ledger, ledgerColumns(ledger.start.prices), "\uFEFF") };
  },
};

/** For programs, so it has no byte order mark. */
export const CSV_OF_ALL: Pick<Format, "open"> = {
  async open(sources, request, signal) {
    const ledger = await sources.ledger.openExportOfAll(request, signal);
    const columns = ledgerColumns(ledger.start.prices).filter(({ needsEvent }) => !needsEvent);
    return { ...ledger.start, body: bodyOf(ledger, columns, "") };
  },
};

function bodyOf(source: Rows, columns: readonly Column[], mark: string): ExportBody {
  // A line's end waits for the next read, which may have no rows and be the last.
  let isOpen = false;
  const cells = columns.map(() => "");
  return csvBody(source, `${mark}${columns.map(({ name }) => name).join()},last_row`, async (signal) => {
    let text = "";
    for (const exported of await source.read(signal)) {
      const row = rowOf(exported, source.start);
      for (let place = 0; place < columns.length; place++) {
        const { type, cell } = columns[place] as Column;
        cells[place] = type === "text" ? asText(cell(row)) : (cell(row) ?? "");
      }
      text += isOpen ? `,\r\n${cells.join()}` : cells.join();
      isOpen = true;
    }
    return source.done && isOpen ? `${text},true\r\n` : text;
  });
}
