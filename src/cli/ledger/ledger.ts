import { auditBalances } from "../../checks/audit.ts";
import { AnyNode, quietNodes } from "../../node/pool/any-node.ts";
import { ledgerProjection } from "../../projections/ledger/ledger.ts";
import { Runner } from "../../projections/runner.ts";
import { FatalError } from "../../runtime/errors.ts";
import { refreshBalances } from "../../store/balances/refresh.ts";
import { readCoverage } from "../../store/coverage.ts";
import { ledgerHeight, readLedgerState } from "../../store/ledger/state.ts";
import { migrate } from "../../store/migrate.ts";
import type { Context } from "../context.ts";
import { asFatal, openDatabase } from "../database.ts";
import { nodeOptions } from "../ingest/ingestion.ts";
import { ProgressDisplay } from "../progress.ts";

export async function ledgerCommand(context: Context): Promise<void> {
  const { settings, log } = context;
  const urls = settings.BACKFILL_RPC_URLS ?? settings.BLURT_RPC_URL ?? [];
  await using ledger = await buildLedger(context, urls);
  const { runner, checks } = ledger;
  if ((await runner.query(readLedgerState)).genesis !== null) return;
  const hint = (cause: string): void =>
    log.warn(`the accounts of the genesis have no balances until the indexer checks them against a node: ${cause}`);
  if (urls.length === 0) return hint("LEDGER_GENESIS_FILE and BLURT_RPC_URL are not set");
  log.info("there is no genesis file, so opening balances are taken from the node");
  try {
    const { block, checked, undecided } = await auditBalances(checks, "moved");
    await runner.query(refreshBalances);
    log.info({ block, checked_accounts: checked, undecided_accounts: undecided.length }, "opening balances checked");
  } catch (error) {
    if (!(error instanceof FatalError)) throw error;
    hint(error.message);
  }
}

/** Brings the ledger up to the last stored irreversible block, or fails with the reason. The database stays open. */
export async function buildLedger(context: Context, urls: readonly string[]) {
  const { settings, log, signal } = context;
  await using opened = new AsyncDisposableStack();
  const { writer } = opened.use(await openDatabase(context, ["writer"], { mustExist: true }));
  await migrate(writer, settings.INDEXER_DATABASE_TIMEOUT_MS, context).catch(asFatal);
  // The runner's own lines of progress would break the bar.
  const quiet = log.isLevelEnabled("info") ? log.child({}, { level: "warn" }) : log;
  const runner = opened.use(new Runner(writer, settings.INDEXER_DATABASE_TIMEOUT_MS, quiet, signal));
  const { chainId, runs } = await runner.query(readCoverage);
  if (!chainId || runs[0]?.first !== 1)
    throw new FatalError("the ledger starts at block 1, which is not stored: run a backfill first");

  const nodes = nodeOptions(settings, {
    urls,
    timeoutMs: settings.BACKFILL_RPC_TIMEOUT_MS,
    maxBatch: settings.BACKFILL_BATCH_SIZE,
  });
  const display = new ProgressDisplay(log, "ledger");
  runner.onProgress = (progress) => {
    const [height, last] = [progress.rewindTo === null ? progress.height : 0, progress.available];
    display.show({
      range: { first: 1, last },
      missing: height < last ? [{ first: height + 1, last }] : [],
      blocks: height,
    });
  };
  const startedAt = performance.now();
  const wait = await runner
    .once(ledgerProjection({ nodes, chainId, genesisFile: settings.LEDGER_GENESIS_FILE, insistsOnFile: true }))
    .finally(() => display.close());
  runner.onProgress = undefined;
  await runner.query(refreshBalances);
  const height = await runner.query(ledgerHeight);
  const reason = wait?.reason ?? (runs[1] && `block ${runs[0].last + 1} is not stored; a backfill loads it`);
  if (reason) throw new FatalError(`the ledger stops at block ${height}: ${reason}`);
  log.info({ height, seconds: Math.round(performance.now() - startedAt) / 1000 }, "ledger complete");
  const checks = { session: runner.session, node: new AnyNode(quietNodes(nodes), chainId, signal) };
  return Object.assign(opened.move(), { runner, checks });
}
