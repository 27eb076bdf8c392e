import type { Settings } from "../../config/schema.ts";
import { requireNodeUrls } from "../../config/settings.ts";
import { Backfill } from "../../ingest/backfill/backfill.ts";
import { FatalError } from "../../runtime/errors.ts";
import { serveMetrics } from "../../runtime/metrics-server.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import type { Context } from "../context.ts";
import { openDatabase } from "../database.ts";
import { logNodeSummaries, ProgressDisplay } from "../progress.ts";
import { type NodeChoice, openIngestion } from "./ingestion.ts";

export async function backfillCommand(context: Context): Promise<void> {
  const { BACKFILL_START_BLOCK: start, BACKFILL_END_BLOCK: end, BACKFILL_RPC_URLS } = context.settings;
  if (!BACKFILL_RPC_URLS) requireNodeUrls(context.settings);
  if (end > 0 && start > end)
    throw new FatalError(`BACKFILL_START_BLOCK (${start}) is after BACKFILL_END_BLOCK (${end})`);
  await using database = await openDatabase(context, ["writer"]);
  await runBackfill(context, database.writer);
}

export function backfillNodes(settings: Settings): NodeChoice {
  return {
    urls: settings.BACKFILL_RPC_URLS ?? requireNodeUrls(settings),
    timeoutMs: settings.BACKFILL_RPC_TIMEOUT_MS,
    maxBatch: settings.BACKFILL_BATCH_SIZE,
  };
}

export function backfillOptions(settings: Settings) {
  return {
    shardSize: settings.BACKFILL_SHARD_SIZE,
    lanes: settings.BACKFILL_WORKERS,
    giveUpMs: settings.BACKFILL_GIVE_UP_MS,
  };
}

export async function runBackfill(
  context: Context,
  address: DatabaseAddress,
  workerOptions?: WorkerOptions,
): Promise<void> {
  const { settings, log } = context;
  await using ingestion = openIngestion(context, address, backfillNodes(settings));
  const display = new ProgressDisplay(log, "backfill");
  const backfill = new Backfill(ingestion, {
    ...backfillOptions(settings),
    startBlock: Math.max(1, settings.BACKFILL_START_BLOCK),
    endBlock: settings.BACKFILL_END_BLOCK,
    workerOptions,
    onProgress: (progress) => display.show(progress),
  });
  await using _metrics = serveMetrics(settings.BACKFILL_METRICS_ADDR, "BACKFILL_METRICS_ADDR", async () => {
    // Loaded at the first scrape: most backfills have none.
    const { writerMetrics } = await import("../../monitoring/writer-metrics.ts");
    return writerMetrics([backfill.stored], ingestion.nodes);
  });
  const startedAt = performance.now();
  try {
    await backfill.run();
  } finally {
    display.close();
    logNodeSummaries(log, ingestion.nodes);
  }
  log.info({ ...backfill.stored, seconds: Math.round(performance.now() - startedAt) / 1000 }, "backfill complete");
}
