import { Registry } from "prom-client";
import type { Settings } from "../../config/schema.ts";
import { requireNodeUrls } from "../../config/settings.ts";
import { type Ingestion, migrateStore } from "../../ingest/prepare.ts";
import { Tail, type TailOptions } from "../../ingest/tail/tail.ts";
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
import { pause, unlessAborted, untilAborted } from "../../runtime/waiting.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { readCoverage } from "../../store/coverage.ts";
import { Reader } from "../../store/read/reader.ts";
import type { Context } from "../context.ts";
import { openDatabase } from "../database.ts";
import { followLedger } from "../ledger/follow.ts";
import { sealingOptions } from "../proofs/seal.ts";
import { requireTrust } from "../proofs/trust.ts";
import { openIngestion } from "./ingestion.ts";
import { Loader } from "./loader.ts";
import { type Goal, reportReadiness } from "./readiness.ts";

const TAIL_BATCH_BLOCKS = 100;
const WAIT_FOR_NODES_MS = 5000;
const CHAIN_POLL_MS = 1000;

export async function indexerCommand(context: Context): Promise<void> {
  requireSource(context.settings);
  await using liveness = openLiveness(context);
  await using database = await openDatabase({ ...context, onMigration: liveness.onMigration }, ["writer"]);
  await indexWith(liveness, context, database.writer);
}

/** History must come from somewhere: a node, or else peers. */
export function requireSource(settings: Settings): void {
  if (settings.BLURT_RPC_URL) return;
  if (!settings.CATCHUP_PEER_URLS) requireNodeUrls(settings);
  requireTrust(settings);
  if (settings.INDEXER_START_BLOCK > 1)
    throw new FatalError("INDEXER_START_BLOCK needs BLURT_RPC_URL: a catch-up always starts at block 1");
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
    urls: settings.BLURT_RPC_URL ?? [],
    timeoutMs: settings.BLURT_RPC_TIMEOUT_MS,
    maxBatch: TAIL_BATCH_BLOCKS,
  };
  await using ingestion = openIngestion({ ...running, onMigration: liveness.onMigration }, address, nodes);
  const prepared = Promise.withResolvers<string>();
  await using loader = new Loader(running, address);
  let caughtUp = false;
  const options: TailOptions = {
    startBlock: settings.INDEXER_START_BLOCK,
    trailBlocks: settings.INDEXER_TRAIL_BLOCKS,
    targetIrreversible: settings.INDEXER_TARGET_IRREVERSIBLE,
    maxForkDepth: settings.INDEXER_MAX_FORK_DEPTH,
    pollIntervalMs: settings.INDEXER_POLL_INTERVAL_MS,
    maxStallMs: settings.INDEXER_HEALTH_MAX_STALL_MS,
    onCaughtUp() {
      caughtUp = true;
      onCaughtUp?.();
    },
    onPrepared: prepared.resolve,
    onGaps: loader.want,
  };
  const tail = nodes.urls.length > 0 ? new Tail(ingestion, options, log) : undefined;
  liveness.tail = tail;
  liveness.expectsTail = tail !== undefined;
  await using reader = new Reader(address, {
    maxConnections: 1,
    statementTimeoutMs: settings.WALLET_API_STATEMENT_TIMEOUT_MS,
  });
  await using metrics = serveMetrics(settings.INDEXER_METRICS_ADDR, "INDEXER_METRICS_ADDR", async () =>
    Registry.merge([
      await storeMetrics(reader),
      writerMetrics([loader.stored, ...(tail ? [tail.progress] : [])], [...ingestion.nodes, ...loader.nodes]),
      tailMetrics(tail?.progress, settings.LEDGER_ENABLED),
    ]),
  );
  log.info(
    { nodes: ingestion.nodes.map((node) => node.endpoint.name), liveness: liveness.url, metrics: metrics?.url },
    "indexer started",
  );
  if (!tail)
    log.info("BLURT_RPC_URL is not set, so history comes from CATCHUP_PEER_URLS alone, and ends where theirs does");

  /** Starts a part once the database has its chain. A bug in one stops all. */
  const oncePrepared = (part: (chainId: string) => Promise<void>): Promise<void> =>
    unlessAborted(
      loader.begun.then(() => prepared.promise),
      running.signal,
    )
      .then(part)
      .catch((error) => {
        if (error === running.signal.reason) return;
        ended.abort();
        throw error;
      });
  const goal = (): Goal => ({
    block: tail ? tail.progress.targetBlock : loader.peerHeight,
    known: loader.pastPeers && (caughtUp || !tail),
  });
  // The nodes name a new database's chain if they answer, so that a peer of another chain cannot.
  const nodesHeard = tail && Promise.race([prepared.promise, pause(WAIT_FOR_NODES_MS, running.signal)]);
  const outcomes = await Promise.allSettled([
    (tail?.run() ?? standIn(ingestion, loader, prepared.resolve)).finally(() => ended.abort()),
    Promise.resolve(nodesHeard).then(() => loader.run()),
    settings.PROOF_SEALING && oncePrepared(() => keepSealed(running, address, reader, loader)),
    settings.LEDGER_ENABLED && oncePrepared((chainId) => followLedger(running, address, reader, nodes, chainId)),
    oncePrepared(() => reportReadiness(running, address, goal)),
  ]);
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  log.info({ block: tail?.progress.indexedBlock }, "indexer stopped");
}

/** In the tail's place where there is no node: migrates, and names the chain once a catch-up has bound it. */
async function standIn(ingestion: Ingestion, loader: Loader, onPrepared: (chainId: string) => void): Promise<void> {
  const { session, retry, signal } = ingestion;
  try {
    await migrateStore(ingestion);
    await unlessAborted(loader.begun, signal);
    while (!signal.aborted) {
      const { chainId } = await retry.run(() => session.run(readCoverage));
      if (chainId) onPrepared(chainId);
      await (chainId ? untilAborted(signal) : pause(CHAIN_POLL_MS, signal));
    }
  } catch (error) {
    if (error !== signal.reason) throw error;
  }
}

async function keepSealed(context: Context, address: DatabaseAddress, reader: Reader, loader: Loader): Promise<void> {
  const { settings, log, signal } = context;
  await using runner = new Runner(address, settings.INDEXER_DATABASE_TIMEOUT_MS, log, signal);
  using _commits = reader.onCoverageChange(() => loader.loading && runner.wake());
  loader.onLoaded = () => runner.wake();
  const options = { ...sealingOptions(settings), isLoading: () => loader.loading };
  let projection: Projection<SealerOptions> | undefined;
  try {
    projection = await prepareSeal(runner, options);
    await followSeal(runner, projection, options, settings.INDEXER_POLL_INTERVAL_MS);
  } catch (error) {
    // Wallets need the tail more than they need the seal, so only a bug stops both.
    if (error instanceof KeyError && !projection) return log[error.level](`history is not sealed: ${error.message}`);
    if (error instanceof FatalError) return log.error(`sealing has stopped: ${error.message}`);
    throw error;
  }
}
