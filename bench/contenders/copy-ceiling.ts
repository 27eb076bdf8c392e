import { availableParallelism } from "node:os";
import { pipeline } from "node:stream/promises";
import { BatchBuilder, type EventBatch, toBatch } from "../../src/events/batch.ts";
import { decodeOperations } from "../../src/events/decode.ts";
import { NameTable } from "../../src/events/name-table.ts";
import { openPool } from "../../src/store/connection.ts";
import { COPY_EVENTS, encodeEvents } from "../../src/store/event-row.ts";
import { resolveIds } from "../../src/store/write/account-ids.ts";
import { SortedEvents } from "../../src/store/write/sorted-events.ts";
import type { BenchDatabase } from "../support/cluster.ts";
import { fetchBatches } from "./plain-fetch.ts";

const BYTES_PER_COPY = 10_000_000;

/** Seconds to COPY ready rows into the product's table and indexes, on every core, without sums. */
export async function copyReadyRows(database: BenchDatabase, url: string, blockCount: number): Promise<number> {
  const builder = new BatchBuilder(new NameTable());
  const groups: EventBatch[][] = [[]];
  for await (const batch of fetchBatches(url, 1, blockCount)) {
    const blocks = batch.map((operations) => ({
      number: operations[0].block,
      time: 0,
      events: decodeOperations(operations),
    }));
    groups.at(-1).push(toBatch(blocks, builder));
    if (groups.at(-1).reduce((sum, { cells, bytes }) => sum + cells.byteLength + bytes.length, 0) >= BYTES_PER_COPY)
      groups.push([]);
  }
  const { ids } = await resolveIds(database.sql, builder.names);
  const ready = groups.map((group) => [...encodeEvents(new SortedEvents(group, () => ids))]);

  const startedAt = performance.now();
  const copy = async (): Promise<void> => {
    const sql = openPool(database.writer, { max: 1, session: {} });
    for (let rows = ready.shift(); rows; rows = ready.shift())
      await pipeline(rows, await sql.unsafe(COPY_EVENTS).writable());
    await sql.end();
  };
  await Promise.all(Array.from({ length: availableParallelism() }, copy));
  return (performance.now() - startedAt) / 1000;
}
