import { once } from "node:events";
import { PassThrough } from "node:stream";
import ExcelJS from "exceljs";
import { BLURT, fromUnits, VESTS } from "../events/amounts.ts";
import type { ExportBody } from "./exports.ts";
import type { LedgerExport } from "./ledger-export.ts";
import { type Column, LEDGER_COLUMNS, type LedgerRow } from "./ledger-rows.ts";

// What a spreadsheet opens, less the heading.
const ROWS_PER_SHEET = 1_048_575;

const SUMMARY_COLUMNS: Pick<Column, "name" | "type">[] = [
  { name: "item", type: "name" },
  { name: "time (UTC)", type: "time" },
  { name: "BLURT", type: BLURT.decimals },
  { name: "VESTS", type: VESTS.decimals },
  { name: "value in BLURT", type: BLURT.decimals },
  { name: "basis", type: "name" },
];

type SheetInternals = { stream: { pipes: [PassThrough & { _writableState: { needDrain: boolean } }] } };
type Total = { blurt: bigint; vests: bigint; value: bigint; basis: string };

/** The ledger with typed cells, then a summary. Rows are added only as the bytes are asked for. */
export class Workbook implements ExportBody {
  done = false;
  private readonly written: Buffer[] = [];
  private readonly book: ExcelJS.stream.xlsx.WorkbookWriter;
  private readonly totals = new Map<string, Total>();
  private sheet: ExcelJS.Worksheet;
  private rows = 0;

  constructor(private readonly ledger: LedgerExport) {
    const stream = new PassThrough().on("data", (chunk: Buffer) => this.written.push(chunk));
    this.book = new ExcelJS.stream.xlsx.WorkbookWriter({ stream, useStyles: true, useSharedStrings: false });
    this.sheet = this.addSheet("Ledger", LEDGER_COLUMNS);
  }

  async read(signal?: AbortSignal): Promise<Buffer> {
    for (const row of await this.ledger.read(signal)) this.add(row);
    if (this.ledger.done) {
      this.sheet.commit();
      this.addSummary();
      await this.book.commit();
      this.done = true;
    } else await this.compressed(signal);
    return Buffer.concat(this.written.splice(0));
  }

  /** ExcelJS ignores its compressor's back pressure, so rows would pile up in front of it. */
  private async compressed(signal?: AbortSignal): Promise<void> {
    const [input] = (this.sheet as unknown as SheetInternals).stream.pipes;
    if (input._writableState.needDrain) await once(input, "drain", { signal });
  }

  private add(row: LedgerRow): void {
    if (this.rows > 0 && this.rows % ROWS_PER_SHEET === 0) {
      this.sheet.commit();
      this.sheet = this.addSheet(`Ledger ${this.rows / ROWS_PER_SHEET + 1}`, LEDGER_COLUMNS);
    }
    this.rows++;
    this.sheet.addRow(LEDGER_COLUMNS.map(({ type, cell }) => typed(type, cell(row)))).commit();
    if (row.effect === "opening" || row.effect === "announced") return;
    const item = row.effect === "earned" ? `earned: ${row.entry.kind}` : row.effect;
    this.totals.set(item, totalOf(row, this.totals.get(item)));
  }

  private addSummary(): void {
    const { opening, closing, isFiltered } = this.ledger;
    const sheet = this.addSheet("Summary", SUMMARY_COLUMNS);
    const add = (item: string, time: string | null, { blurt, vests, value, basis }: Total): void => {
      const cells = [item, time, fromUnits(blurt, BLURT), fromUnits(vests, VESTS), fromUnits(value, BLURT), basis];
      sheet.addRow(SUMMARY_COLUMNS.map(({ type }, place) => typed(type, cells[place] ?? null))).commit();
    };
    add("opening balance", opening.entry.timestamp, totalOf(opening));
    for (const item of [...this.totals.keys()].sort()) add(item, null, this.totals.get(item) as Total);
    add("closing balance", closing.entry.timestamp, totalOf(closing));
    if (isFiltered) sheet.addRow(["The totals cover only the filtered rows; the balances are the whole account's."]);
    sheet.commit();
  }

  private addSheet(title: string, columns: readonly Pick<Column, "name" | "type">[]): ExcelJS.Worksheet {
    const sheet = this.book.addWorksheet(title, { views: [{ state: "frozen", ySplit: 1 }] });
    sheet.columns = columns.map(({ name, type }) => ({ header: name, width: 26, style: { numFmt: formatOf(type) } }));
    return sheet;
  }
}

function totalOf({ blurt, vests, value, entry }: LedgerRow, earlier?: Total): Total {
  return {
    blurt: blurt.net + (earlier?.blurt ?? 0n),
    vests: vests.net + (earlier?.vests ?? 0n),
    value: value + (earlier?.value ?? 0n),
    basis: earlier?.basis === "estimated" ? earlier.basis : entry.basis,
  };
}

function formatOf(type: Column["type"]): string {
  if (typeof type === "number") return type === 0 ? "0" : `#,##0.${"0".repeat(type)}`;
  return type === "time" ? "yyyy-mm-dd hh:mm:ss" : "@";
}

function typed(type: Column["type"], cell: string | null): ExcelJS.CellValue {
  if (!cell) return null;
  if (typeof type === "number") return Number(cell);
  if (type === "time") return new Date(`${cell.slice(0, 19)}Z`);
  // XML cannot hold these characters.
  return cell.replaceAll("\0", "␀").replace(/[\uFFFE\uFFFF]/g, "\uFFFD");
}
