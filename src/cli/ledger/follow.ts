import { ledgerProjection } from "../../projections/ledger/ledger.ts";
import { Runner } from "../../projections/runner.ts";
import { FatalError, messageOf, stackOf } from "../../runtime/errors.ts";
import { pause } from "../../runtime/waiting.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { readCoverage } from "../../store/coverage.ts";
import type { Context } from "../context.ts";
import { type NodeChoice, nodeOptions } from "../ingest/ingestion.ts";

// A minute, with the default settings.
const POLLS_AFTER_FAILURE = 20;

/** Goes on until the signal aborts, and never throws: history must be served whatever the ledger meets, bugs included. */
export async function followLedger(
  { settings, log, signal }: Context,
  address: DatabaseAddress,
  choice: NodeChoice,
): Promise<void> {
  const { INDEXER_POLL_INTERVAL_MS: pollMs, LEDGER_GENESIS_FILE: genesisFile } = settings;
  const nodes = nodeOptions(settings, choice);
  let logged: string | undefined;
  while (!signal.aborted) {
    try {
      await using runner = new Runner(address, settings.INDEXER_DATABASE_TIMEOUT_MS, log, signal);
      const { chainId, runs } = await runner.query(readCoverage);
      if (!chainId) throw new FatalError("the database has no chain id");
      if (settings.INDEXER_START_BLOCK > 1 && runs[0]?.first !== 1)
        log.info("the ledger starts at block 1, so it waits for a backfill");
      await runner.follow(ledgerProjection({ nodes, chainId, genesisFile, checks: true }), pollMs);
    } catch (error) {
      if (signal.aborted) return;
      const message = `the ledger has stopped, and will try again: ${messageOf(error)}`;
      if (message !== logged) log.error(error instanceof FatalError ? {} : { stack: stackOf(error) }, message);
      logged = message;
      await pause(POLLS_AFTER_FAILURE * pollMs, signal);
    }
  }
}
