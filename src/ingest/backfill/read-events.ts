import { type BatchOrder, BatchRead, type BatchReport, comparesAll } from "../../node/batch.ts";
import { free } from "../../runtime/memory.ts";
import { type PackedBlocks, packBlocks } from "../../store/packed-blocks.ts";
import type { Scanner } from "../scan/scanner.ts";

export interface PackedResult {
  packed: PackedBlocks | undefined;
  report: BatchReport;
}

/** `readBatch` for a bulk load: the same checks and rows, by the scanner's short cut wherever that takes the reply. */
export async function readEvents(order: BatchOrder, scanner: Scanner, signal: AbortSignal): Promise<PackedResult> {
  const read = new BatchRead(order, signal);
  const reply = await read.fetch();
  const scanned =
    reply && !comparesAll(order.verify) && !order.withNeighbours ? scanner.scan(reply, order.range) : undefined;
  if (reply && scanned) {
    const report = await read.spotCheck(scanned.parse);
    free(reply);
    return { packed: report.fault ? undefined : scanned.packed, report };
  }
  const { blocks, report } = await read.decode();
  return { packed: blocks.length > 0 ? packBlocks(blocks, scanner.names) : undefined, report };
}
