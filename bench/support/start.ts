import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BenchDatabase } from "./cluster.ts";
import { command, peakMemoryOf, type Run, serve } from "./processes.ts";

export function temporaryDirectory(): { path: string } & Disposable {
  const path = mkdtempSync(join(tmpdir(), "wallet-bench-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true }) };
}

/** Runs `bun start` until it logs "ready", and checks that the seal and the ledger are at `last`. */
export async function startUntilReady(
  database: BenchDatabase,
  last: number,
  env: Record<string, string>,
  whileReady?: (pid: number) => Promise<void>,
): Promise<Omit<Run, "stdout">> {
  using data = temporaryDirectory();
  const ports = { API_BIND_PORT: 0, GRPC_BIND_PORT: 0, INDEXER_HEALTH_ADDR: "" };
  const settings = { ...database.env, ...ports, WALLET_DATA_DIR: data.path, INDEXER_TRAIL_BLOCKS: 0, ...env };
  const startedAt = performance.now();
  await using started = await serve(command("start"), settings, /"msg":"(ready)"/);
  const seconds = (performance.now() - startedAt) / 1000;
  const [{ ledger, unsealed }] = await database.sql`
    select (select height from projections where name = 'ledger') as ledger,
      (select ${last}::integer - height >= segment_blocks from projections, seal_state where name = 'seal') as unsealed`;
  if (ledger !== last || unsealed) throw new Error(`"ready" was logged before block ${last} was sealed and booked`);
  const peakMegabytes = peakMemoryOf(started.pid);
  await whileReady?.(started.pid);
  return { seconds, peakMegabytes };
}
