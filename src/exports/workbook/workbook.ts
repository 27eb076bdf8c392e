import type { LedgerExport } from "../../queries/ledger/export.ts";
import type { ExportBody, Format } from "../format.ts";
import { type Column, type LedgerRow, ledgerColumns, rowOf } from "../ledger-columns.ts";
import { Summary } from "./summary.ts";
import { XlsxWriter } from "./xlsx.ts";

// What a spreadsheet opens, with the heading.
const ROWS_PER_SHEET = 1_048_576;
// Only the longest memos get there first.
const BYTES_PER_SHEET = 2 ** 31;

export const WORKBOOK: Format = {
  ending: ".xlsx",
  type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  async open(sources, request, signal) {
    const ledger = await sources.ledger.openExport(request, signal);
    return { ...ledger.start, body: new Workbook(ledger) };
  },
};

/** The ledger with typed cells, then a summary. Rows are added only as the bytes are asked for. */
export class Workbook implements ExportBody {
  done = false;
  private readonly file = new XlsxWriter();
  private readonly columns: readonly Column[];
  private readonly summary: Summary;
  private sheets = 1;

  constructor(
    private readonly ledger: LedgerExport,
    private readonly rowsPerSheet = ROWS_PER_SHEET,
  ) {
    const { zone, prices } = ledger.start;
    const localTime = ({ entry }: LedgerRow): string => zone.format(entry.time);
    this.columns = ledgerColumns(prices).map((column) =>
      column.type === "time" ? { ...column, cell: localTime } : column,
    );
    this.summary = new Summary(ledger);
    this.file.addSheet("Ledger", this.columns);
  }

  async read(signal?: AbortSignal): Promise<Buffer> {
    for (const row of await this.ledger.read(signal)) this.add(rowOf(row, this.ledger.start));
    if (this.ledger.done) {
      this.summary.writeTo(this.file);
      this.file.end();
      this.done = true;
    }
    return this.file.take();
  }

  private add(row: LedgerRow): void {
    const { file, columns } = this;
    if (file.rows === this.rowsPerSheet || file.sheetBytes > BYTES_PER_SHEET)
      file.addSheet(`Ledger ${++this.sheets}`, columns);
    file.addRow(columns.map(({ cell }) => cell(row)));
    this.summary.add(row);
  }
}
