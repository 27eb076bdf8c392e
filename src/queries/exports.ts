import { invalid } from "../contract/errors.ts";
import { type FilterRequest, parseFilters } from "../contract/filters.ts";
import { type HistoryRequest, parseAccount, parseCounterparty, parseNames, parsePeriod } from "../contract/request.ts";
import type { BlockRange } from "../events/event.ts";
import { formatTime, type Period } from "../events/time.ts";
import { ENTRY_KINDS } from "../ledger/entry.ts";
import type { Reader } from "../store/read/reader.ts";
import { CSV_HEADER, csvRows } from "./csv.ts";
import type { EventExport } from "./history/export.ts";
import type { History } from "./history/history.ts";
import { LedgerExport } from "./ledger/export.ts";
import { COINTRACKING_CSV, type CsvLayout, KOINLY_CSV, LEDGER_CSV } from "./ledger-csv.ts";
import { Workbook } from "./workbook.ts";

const FORMATS = ["ledger", "events", "xlsx", "koinly", "cointracking"];
const LAYOUTS: Record<string, CsvLayout> = { ledger: LEDGER_CSV, koinly: KOINLY_CSV, cointracking: COINTRACKING_CSV };
const CSV_TYPE = "text/csv; charset=utf-8";
const WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export interface ExportRequest extends HistoryRequest, FilterRequest {
  format?: string | null;
}

/** A file, a piece at a time. A piece may be empty. */
export interface ExportBody {
  readonly done: boolean;
  read(signal?: AbortSignal): Promise<Buffer>;
}

export interface ExportFile {
  name: string;
  type: string;
  blocks: BlockRange;
  body: ExportBody;
}

export class Exports {
  constructor(
    private readonly reader: Reader,
    private readonly history: History,
  ) {}

  async open(request: ExportRequest, signal?: AbortSignal): Promise<ExportFile> {
    const format = request.format ?? "ledger";
    if (!FORMATS.includes(format)) throw invalid("format", `expected one of ${FORMATS.join(", ")}`);
    const account = parseAccount(request.account);
    // An export is read a piece at a time, so its period needs no cap.
    const period = parsePeriod(request, Number.POSITIVE_INFINITY);
    const isFiltered = request.op_types?.length || request.counterparty || request.direction || request.memo;
    const ending = `${isFiltered ? "-filtered" : ""}${format === "xlsx" ? ".xlsx" : `-${format}.csv`}`;
    const nameOf = ({ last }: BlockRange): string => `${account}-${describe(period, last)}${ending}`;
    if (format === "events") {
      const events = await this.history.openExport(request, signal);
      return { name: nameOf(events.window), type: CSV_TYPE, blocks: events.window, body: eventsCsv(events) };
    }
    const kinds = parseNames("op_types", request.op_types, ENTRY_KINDS);
    const counterparty = parseCounterparty(request.counterparty);
    const ledger = await LedgerExport.open(
      this.reader,
      account,
      { period, kinds, counterparty, ...parseFilters(request) },
      this.history.completeness,
      signal,
    );
    const blocks = ledger.window;
    const layout = LAYOUTS[format];
    if (layout) return { name: nameOf(blocks), type: CSV_TYPE, blocks, body: ledgerCsv(ledger, layout) };
    return { name: nameOf(blocks), type: WORKBOOK_TYPE, blocks, body: new Workbook(ledger) };
  }
}

function describe({ from, to }: Period, lastBlock: number): string {
  const stamp = (time: number): string => formatTime(time).slice(0, 19).replace("T00:00:00", "").replaceAll(":", "");
  return `${Number.isFinite(from) ? stamp(from) : "start"}-${Number.isFinite(to) ? `before-${stamp(to)}` : `to-block-${lastBlock}`}`;
}

function eventsCsv(events: EventExport): ExportBody {
  return csvBody(events, CSV_HEADER, async (signal) => csvRows(await events.read(signal), events.done));
}

function ledgerCsv(ledger: LedgerExport, { header, line, withEvents }: CsvLayout): ExportBody {
  ledger.withEvents = withEvents;
  return csvBody(ledger, `${header}\r\n`, async (signal) => {
    const rows = await ledger.read(signal);
    const lines = rows.flatMap((row, place) => line(row, ledger.done && place === rows.length - 1) ?? []);
    return lines.map((text) => `${text}\r\n`).join("");
  });
}

function csvBody(source: { done: boolean }, header: string, next: (signal?: AbortSignal) => Promise<string>) {
  let start = header;
  return {
    get done() {
      return source.done;
    },
    async read(signal?: AbortSignal) {
      const piece = Buffer.from(start + (await next(signal)));
      start = "";
      return piece;
    },
  };
}
