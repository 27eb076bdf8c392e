import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Load } from "./backfill.ts";
import type { BenchDatabase } from "./cluster.ts";
import { command, run } from "./processes.ts";
import { figure } from "./report.ts";

/** Seals a freshly loaded database from scratch, and returns the signer's key. */
export async function measureSealing(database: BenchDatabase, loaded: Load, name: string): Promise<string> {
  const directory = mkdtempSync(join(tmpdir(), "wallet-bench-key-"));
  const before = await database.bytes();
  const sealed = await run(command("seal"), { ...database.env, WALLET_DATA_DIR: directory }).finally(() =>
    rmSync(directory, { recursive: true }),
  );
  const after = await database.bytes();
  const [{ segments, key }] =
    await database.sql`select (select count(*) from segments) as segments, signed->>'publicKey' as key from checkpoints limit 1`;
  figure(`sealing ${segments} segments`, loaded.events / sealed.seconds, "events/s");
  figure(`its time against the backfill's, ${name}`, sealed.seconds / loaded.seconds, "×", { atMost: 1 });
  figure(`its peak memory, ${name}`, sealed.peakMegabytes, "MB", { atMost: 500 });
  figure(`disk that it adds, ${name}`, (100 * (after - before)) / before, "%", { atMost: 10 });
  figure(`disk with it, ${name}`, after / loaded.events, "B/event", { atMost: 220 });
  return key;
}
