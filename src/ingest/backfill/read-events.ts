import { type EventBatch, toBatch } from "../../events/batch.ts";
import { type BatchOrder, BatchRead, type BatchReport, comparesAll } from "../../node/batch.ts";
import { free } from "../../runtime/memory.ts";
import type { Scanner } from "../scan/scanner.ts";

export interface ReadEvents {
  batch: EventBatch | undefined;
  report: BatchReport;
}

/** `readBatch` for a bulk load: the same checks and rows, by the scanner's short cut wherever that takes the reply. */
export async function readEvents(order: BatchOrder, scanner: Scanner, signal: AbortSignal): Promise<ReadEvents> {
  const read = new BatchRead(order, signal);
  const reply = await read.fetch();
  const scanned =
    reply && !comparesAll(order.verify) && !order.withNeighbours ? scanner.scan(reply, order.range) : undefined;
  if (reply && scanned) {
    const report = await read.spotCheck(scanned.parse);
    free(reply);
    return { batch: report.fault ? undefined : scanned.batch, report };
  }
  const { blocks, report } = await read.decode();
  return { batch: blocks.length > 0 ? toBatch(blocks, scanner.builder) : undefined, report };
}
