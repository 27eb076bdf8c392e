import { followChecks } from "../../checks/follow.ts";
import { AnyNode, quietNodes } from "../../node/pool/any-node.ts";
import { ledgerProjection } from "../../projections/ledger/ledger.ts";
import { Runner } from "../../projections/runner.ts";
import { unlessAborted } from "../../runtime/waiting.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { readCoverage } from "../../store/coverage.ts";
import type { Reader } from "../../store/read/reader.ts";
import { Session } from "../../store/session.ts";
import type { Context } from "../context.ts";
import { type NodeChoice, nodeOptions } from "../ingest/ingestion.ts";
import { keepGoing } from "../keep-going.ts";
import { followStatements } from "../proofs/statements.ts";

/** Books and checks until the signal aborts. It never throws: history must be served whatever the ledger meets, bugs included. */
export async function followLedger(
  context: Context,
  address: DatabaseAddress,
  reader: Reader,
  choice: NodeChoice,
  chainId: string,
): Promise<void> {
  const { settings, log, signal } = context;
  const { INDEXER_DATABASE_TIMEOUT_MS: timeoutMs, LEDGER_GENESIS_FILE: genesisFile } = settings;
  const nodes = nodeOptions(settings, choice);
  await Promise.all([
    (settings.PROOF_SEALING || settings.CATCHUP_PEER_URLS) && followStatements(context, address),
    keepGoing(context, "the ledger has stopped", async () => {
      await using runner = new Runner(address, timeoutMs, log, signal);
      using _commits = reader.onCoverageChange(() => runner.wake());
      const { runs } = await runner.query(readCoverage);
      if (settings.INDEXER_START_BLOCK > 1 && runs[0]?.first !== 1)
        log.info("the ledger starts at block 1, so it waits for a backfill");
      const projection = ledgerProjection({ nodes, chainId, genesisFile, insistsOnFile: false });
      await runner.follow(projection, settings.INDEXER_POLL_INTERVAL_MS);
    }),
    nodes.urls.length > 0 &&
      keepGoing(context, "the checks of the ledger have stopped", async () => {
        await using session = new Session(address, timeoutMs);
        await unlessAborted(
          followChecks({ session, node: new AnyNode(quietNodes(nodes), chainId, signal) }, log),
          signal,
        );
      }),
  ]);
}
