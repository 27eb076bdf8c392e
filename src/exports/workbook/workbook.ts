import { BLURT, fromUnits, VESTS } from "../../events/amounts.ts";
import { formatTime } from "../../events/time.ts";
import type { LedgerExport } from "../../queries/ledger/export.ts";
import type { ExportBody, Format } from "../format.ts";
import { LEDGER_COLUMNS, type LedgerRow, rowOf } from "../ledger-columns.ts";
import { type SheetColumn, XlsxWriter } from "./xlsx.ts";

// What a spreadsheet opens, with the heading.
const ROWS_PER_SHEET = 1_048_576;
// Only the longest memos get there first.
const BYTES_PER_SHEET = 2 ** 31;

const SUMMARY_COLUMNS: SheetColumn[] = [
  { name: "item", type: "name" },
  { name: "time (UTC)", type: "time" },
  { name: "BLURT", type: BLURT.decimals },
  { name: "VESTS", type: VESTS.decimals },
  { name: "value in BLURT", type: BLURT.decimals },
  { name: "basis", type: "name" },
];

type Total = { blurt: bigint; vests: bigint; value: bigint; basis: string };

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
  private readonly totals = new Map<string, Total>();
  private sheets = 1;

  constructor(
    private readonly ledger: LedgerExport,
    private readonly rowsPerSheet = ROWS_PER_SHEET,
  ) {
    this.file.addSheet("Ledger", LEDGER_COLUMNS);
  }

  async read(signal?: AbortSignal): Promise<Buffer> {
    for (const row of await this.ledger.read(signal)) this.add(rowOf(row));
    if (this.ledger.done) {
      this.addSummary();
      this.file.end();
      this.done = true;
    }
    return this.file.take();
  }

  private add(row: LedgerRow): void {
    const { file, totals } = this;
    if (file.rows === this.rowsPerSheet || file.sheetBytes > BYTES_PER_SHEET)
      file.addSheet(`Ledger ${++this.sheets}`, LEDGER_COLUMNS);
    file.addRow(LEDGER_COLUMNS.map(({ cell }) => cell(row)));
    if (row.effect === "opening" || row.effect === "announced") return;
    const item = row.effect === "earned" ? `earned: ${row.entry.kind}` : row.effect;
    totals.set(item, plus(totalOf(row), totals.get(item)));
  }

  /** In each column, the rows above the closing balance add up to it. */
  private addSummary(): void {
    const { start, isFiltered } = this.ledger;
    const [opening, closing] = [rowOf(start.opening), rowOf(start.closing)];
    const add = (item: string, { blurt, vests, value, basis }: Total, time: string | null = null): void =>
      this.file.addRow([item, time, fromUnits(blurt, BLURT), fromUnits(vests, VESTS), fromUnits(value, BLURT), basis]);
    this.file.addSheet("Summary", SUMMARY_COLUMNS);
    add("opening balance", totalOf(opening), formatTime(opening.entry.time));
    for (const item of [...this.totals.keys()].sort()) add(item, this.totals.get(item) as Total);
    const listed = [...this.totals.values()].reduce((sum, total) => plus(sum, total), totalOf(opening));
    const rest = plus(totalOf(closing), listed, -1n);
    if (isFiltered) add("rows filtered out, and change in value of VESTS", rest);
    else add("change in value of VESTS", { ...rest, blurt: 0n, vests: 0n });
    add("closing balance", totalOf(closing), formatTime(start.period.to - 1));
  }
}

function totalOf({ blurt, vests, value, entry }: LedgerRow): Total {
  return { blurt: blurt.net, vests: vests.net, value, basis: entry.basis };
}

function plus(total: Total, other: Total | undefined, times = 1n): Total {
  if (!other) return total;
  return {
    blurt: total.blurt + times * other.blurt,
    vests: total.vests + times * other.vests,
    value: total.value + times * other.value,
    basis: other.basis === "estimated" ? other.basis : total.basis,
  };
}
