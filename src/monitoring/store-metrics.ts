import { Counter, Gauge, Registry } from "prom-client";
import { countBlocks } from "../events/ranges.ts";
import { readOverview } from "../store/read/overview.ts";
import type { Reader } from "../store/read/reader.ts";

const READ_TIMEOUT_MS = 3000;

/** What the database holds, read at each scrape. While it is down, only that is reported. */
export async function storeMetrics(reader: Reader): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, value: number): void =>
    new Gauge({ name, help, registers: [registry] }).set(value);
  const overview = await reader.snapshot(readOverview, AbortSignal.timeout(READ_TIMEOUT_MS)).catch(() => undefined);
  gauge("wallet_database_up", "Whether the database answered this scrape.", overview ? 1 : 0);
  if (!overview) return registry;
  const { window, runs, gaps, leases, repairedBlocks, ledger } = overview;
  gauge("wallet_first_block", "The first block of the served window.", window.first);
  gauge("wallet_indexed_block", "The last block of the served window.", window.last);
  gauge(
    "wallet_lag_seconds",
    "The clock less the time of that block.",
    Math.floor(Date.now() / 1000) - window.lastTime,
  );
  gauge("wallet_stored_blocks", "Blocks stored, served or not.", countBlocks(runs));
  gauge("wallet_missing_blocks", "Blocks not stored, from block 1 to the highest that is.", countBlocks(gaps));
  gauge("wallet_backfill_leases", "Shards that backfills are working on.", leases.length);
  gauge("wallet_ledger_block", "The last block that the ledger has taken in.", ledger.height);
  gauge("wallet_ledger_lag_blocks", "Blocks that the ledger could take in and has not.", ledger.behind);
  const help = "Blocks that an audit has indexed again.";
  new Counter({ name: "wallet_repaired_blocks_total", help, registers: [registry] }).inc(repairedBlocks);
  return registry;
}
