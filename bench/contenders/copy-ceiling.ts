import { availableParallelism } from "node:os";
import { pipeline } from "node:stream/promises";
import { decodeOperations } from "../../src/events/decode.ts";
import type { Block } from "../../src/events/event.ts";
import { AccountIds } from "../../src/store/accounts.ts";
import { openPool } from "../../src/store/connection.ts";
import { COPY_EVENTS, countEvents, encodeEvents } from "../../src/store/event-rows.ts";
import type { BenchDatabase } from "../support/cluster.ts";
import { fetchBatches } from "./plain-fetch.ts";

const EVENTS_PER_COPY = 10_000;

/** Seconds to COPY ready rows into the product's table and indexes, on every core, without sums. */
export async function copyReadyRows(database: BenchDatabase, url: string, blockCount: number): Promise<number> {
  const accounts = new AccountIds();
  const ready: Buffer[] = [];
  let blocks: Block[] = [];
  const encode = async (): Promise<void> => {
    const { ids } = await accounts.resolve(database.sql, blocks);
    ready.push(encodeEvents(blocks, (name) => ids.get(name)));
    blocks = [];
  };
  for await (const batch of fetchBatches(url, 1, blockCount)) {
    blocks.push(...batch.map((operations) => ({ number: 0, time: 0, events: decodeOperations(operations) })));
    if (countEvents(blocks) >= EVENTS_PER_COPY) await encode();
  }
  await encode();

  const startedAt = performance.now();
  const copy = async (): Promise<void> => {
    const sql = openPool(database.writer, { max: 1, session: {} });
    for (let rows = ready.shift(); rows; rows = ready.shift())
      await pipeline([rows], await sql.unsafe(COPY_EVENTS).writable());
    await sql.end();
  };
  await Promise.all(Array.from({ length: availableParallelism() }, copy));
  return (performance.now() - startedAt) / 1000;
}
