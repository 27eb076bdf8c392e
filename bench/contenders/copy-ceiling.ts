import { availableParallelism } from "node:os";
import { pipeline } from "node:stream/promises";
import { decodeOperations } from "../../src/events/decode.ts";
import { openPool } from "../../src/store/connection.ts";
import { toCopyInput } from "../../src/store/copy-input.ts";
import { COPY_EVENTS, type PackedBlocks, packBlocks } from "../../src/store/packed-blocks.ts";
import { AccountNames } from "../../src/store/write/account-ids.ts";
import type { BenchDatabase } from "../support/cluster.ts";
import { fetchBatches } from "./plain-fetch.ts";

const BYTES_PER_COPY = 2_000_000;

/** Seconds to COPY ready rows into the product's table and indexes, on every core, without sums. */
export async function copyReadyRows(database: BenchDatabase, url: string, blockCount: number): Promise<number> {
  const names = new AccountNames();
  const groups: PackedBlocks[][] = [[]];
  for await (const batch of fetchBatches(url, 1, blockCount)) {
    const blocks = batch.map((operations) => ({
      number: operations[0].block,
      time: 0,
      events: decodeOperations(operations),
    }));
    groups.at(-1).push(packBlocks(blocks, names));
    if (groups.at(-1).reduce((bytes, { rows }) => bytes + rows.length, 0) >= BYTES_PER_COPY) groups.push([]);
  }
  const { ids } = await names.resolve(database.sql);
  const ready = groups.map((group) => toCopyInput(group, () => ids).bytes);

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
