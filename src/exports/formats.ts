import { invalid } from "../contract/errors.ts";
import { labelOf, parseOwner } from "../contract/owner.ts";
import type { BlockRange } from "../events/event.ts";
import type { Zone } from "../events/zone.ts";
import { COINTRACKING_CSV } from "./cointracking.ts";
import { EVENTS_CSV } from "./events-csv.ts";
import type { ExportBody, ExportRequest, Format, Sources } from "./format.ts";
import { KOINLY_CSV } from "./koinly.ts";
import { LEDGER_CSV } from "./ledger-csv.ts";
import { WORKBOOK } from "./workbook/workbook.ts";

const FORMATS = new Map<string, Format>([
  ["ledger", LEDGER_CSV],
  ["events", EVENTS_CSV],
  ["xlsx", WORKBOOK],
  ["koinly", KOINLY_CSV],
  ["cointracking", COINTRACKING_CSV],
]);

export interface ExportFile {
  name: string;
  type: string;
  window: BlockRange;
  body: ExportBody;
}

export async function openExport(sources: Sources, request: ExportRequest, signal?: AbortSignal): Promise<ExportFile> {
  const format = FORMATS.get(request.format ?? "ledger");
  if (!format) throw invalid("format", `expected one of ${[...FORMATS.keys()].join(", ")}`);
  if (request.merge != null && !format.merges) throw invalid("merge", "only the files for tax tools merge rows");
  const { accounts, zone } = parseOwner(request);
  const { window, period, body } = await format.open(sources, request, signal);
  const isFiltered = request.op_types?.length || request.counterparty || request.direction || request.memo;
  const span = `${Number.isFinite(period.from) ? stamp(period.from, zone) : "start"}-before-${stamp(period.to, zone)}`;
  const name = `${labelOf(accounts)}-${span}${isFiltered ? "-filtered" : ""}${format.ending}`;
  return { name, type: format.type, window, body };
}

function stamp(time: number, zone: Zone): string {
  return zone.format(time).replace("T00:00:00", "").replaceAll(":", "");
}
