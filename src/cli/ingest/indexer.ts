import { Registry } from "prom-client";
import { requireNodeUrls } from "../../config/settings.ts";
import { Tail } from "../../ingest/tail/tail.ts";
import { Liveness } from "../../monitoring/liveness.ts";
import { storeMetrics } from "../../monitoring/store-metrics.ts";
import { tailMetrics, writerMetrics } from "../../monitoring/writer-metrics.ts";
import type { Projection } from "../../projections/projection.ts";
import { Runner } from "../../projections/runner.ts";
import { KeyError } from "../../projections/seal/key.ts";
import type { SealerOptions } from "../../projections/seal/sealer.ts";
import { followSeal, prepareSeal } from "../../projections/seal/sealing.ts";
import { FatalError } from "../../runtime/errors.ts";
import { serveMetrics } from "../../runtime/metrics-server.ts";
import { unlessAborted } from "../../runtime/waiting.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { Reader } from "../../store/read/reader.ts";
import type { Context } from "../context.ts";
import { openDatabase } from "../database.ts";
import { followLedger } from "../ledger/follow.ts";
import { sealingOptions } from "../proofs/seal.ts";
import { openIngestion } from "./ingestion.ts";

const TAIL_BATCH_BLOCKS = 100;

export async function indexerCommand(context: Context): Promise<void> {
  requireNodeUrls(context.settings);
  await using liveness = openLiveness(context);
  await using database = await openDatabase({ ...context, onMigration: liveness.onMigration }, ["writer"]);
  await indexWith(liveness, context, database.writer);
}

/** Call it before the database is opened: an embedded one migrates then. */
export function openLiveness({ settings }: Context): Liveness {
  return new Liveness(settings.INDEXER_HEALTH_ADDR, settings.INDEXER_HEALTH_MAX_STALL_MS);
}

export async function runIndexer(context: Context, address: DatabaseAddress, onCaughtUp?: () => void): Promise<void> {
  await using liveness = openLiveness(context);
  await indexWith(liveness, context, address, onCaughtUp);
}

export async function indexWith(
  liveness: Liveness,
  context: Context,
  address: DatabaseAddress,
  onCaughtUp?: () => void,
): Promise<void> {
  const { settings, log } = context;
  const ended = new AbortController();
  const running = { ...context, signal: AbortSignal.any([context.signal, ended.signal]) };
  const nodes = {
    urls: requireNodeUrls(settings),
    timeoutMs: settings.BLURT_RPC_TIMEOUT_MS,
    maxBatch: TAIL_BATCH_BLOCKS,
  };
  await using ingestion = openIngestion({ ...running, onMigration: liveness.onMigration }, address, nodes);
  const prepared = Promise.withResolvers<string>();
  const options = {
    startBlock: settings.INDEXER_START_BLOCK,
    trailBlocks: settings.INDEXER_TRAIL_BLOCKS,
    targetIrreversible: settings.INDEXER_TARGET_IRREVERSIBLE,
    maxForkDepth: settings.INDEXER_MAX_FORK_DEPTH,
    pollIntervalMs: settings.INDEXER_POLL_INTERVAL_MS,
    maxStallMs: settings.INDEXER_HEALTH_MAX_STALL_MS,
    onCaughtUp,
    onPrepared: prepared.resolve,
  };
  const tail = new Tail(ingestion, options, log);
  liveness.tail = tail;
  await using reader = new Reader(address, {
    maxConnections: 1,
    statementTimeoutMs: settings.WALLET_API_STATEMENT_TIMEOUT_MS,
  });
  await using metrics = serveMetrics(settings.INDEXER_METRICS_ADDR, "INDEXER_METRICS_ADDR", async () =>
    Registry.merge([
      await storeMetrics(reader),
      writerMetrics(tail.progress, ingestion.nodes),
      tailMetrics(tail.progress, settings.LEDGER_ENABLED),
    ]),
  );
  log.info(
    { nodes: ingestion.nodes.map((node) => node.endpoint.name), liveness: liveness.url, metrics: metrics?.url },
    "indexer started",
  );
  async function seal(): Promise<void> {
    await using runner = new Runner(address, settings.INDEXER_DATABASE_TIMEOUT_MS, log, ingestion.signal);
    let projection: Projection<SealerOptions> | undefined;
    try {
      await unlessAborted(prepared.promise, ingestion.signal);
      projection = await prepareSeal(runner, sealingOptions(settings));
      await followSeal(runner, projection, sealingOptions(settings), options.pollIntervalMs);
    } catch (error) {
      if (error === ingestion.signal.reason) return;
      // Wallets need the tail more than they need the seal, so only a bug stops both.
      if (error instanceof KeyError && !projection) return log[error.level](`history is not sealed: ${error.message}`);
      if (error instanceof FatalError) return log.error(`sealing has stopped: ${error.message}`);
      ended.abort();
      throw error;
    }
  }
  const outcomes = await Promise.allSettled([
    tail.run().finally(() => ended.abort()),
    settings.PROOF_SEALING && seal(),
    settings.LEDGER_ENABLED &&
      unlessAborted(prepared.promise, running.signal).then(
        (chainId) => followLedger(running, address, reader, nodes, chainId),
        () => {},
      ),
  ]);
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  log.info({ block: tail.progress.indexedBlock }, "indexer stopped");
}
