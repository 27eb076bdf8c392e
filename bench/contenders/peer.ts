import { existsSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BenchDatabase } from "../support/cluster.ts";
import { run } from "../support/processes.ts";
import { fetchBatches } from "./plain-fetch.ts";
import { PLAIN_SCHEMA, plainRows } from "./plain-rows.ts";

const DIRECTORY = join(import.meta.dir, "../peer");
const ROWS_PER_TRANSACTION = 10_000;

export const PEER_INSTALLED = existsSync(join(DIRECTORY, "node_modules/@subsquid/typeorm-store"));

/** Seconds that Subsquid's store takes. It is handed ready rows, so it pays for no fetching or decoding. */
export async function storeThroughPeer(database: BenchDatabase, url: string, blocks: number): Promise<number> {
  const batches: unknown[][] = [[]];
  for await (const batch of fetchBatches(url, 1, blocks)) {
    if (batches.at(-1).push(...batch.flatMap(plainRows)) >= ROWS_PER_TRANSACTION) batches.push([]);
  }
  // The store needs an id as the primary key, which takes the place of the unique index.
  await database.sql.unsafe(
    PLAIN_SCHEMA.replace(/create unique index.*/, "alter table events add id text primary key;"),
  );
  const file = join(tmpdir(), `wallet-bench-rows-${process.pid}.json`);
  await Bun.write(file, JSON.stringify(batches));
  try {
    const env = { DB_HOST: database.socketDirectory, DB_NAME: database.name };
    return Number((await run(["node", join(DIRECTORY, "store.js"), file], env)).stdout);
  } finally {
    rmSync(file);
  }
}
