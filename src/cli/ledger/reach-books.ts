import { ledgerProjection } from "../../projections/ledger/ledger.ts";
import type { Projection } from "../../projections/projection.ts";
import { Runner } from "../../projections/runner.ts";
import { compareWithExpected, statementProjection } from "../../projections/statement/statement.ts";
import type { Books } from "../../proofs/books.ts";
import { FatalError } from "../../runtime/errors.ts";
import { refreshBalances } from "../../store/balances/refresh.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { ledgerHeight } from "../../store/ledger/state.ts";
import { Session } from "../../store/session.ts";
import type { Context } from "../context.ts";
import { nodeOptions } from "../ingest/ingestion.ts";

const POLL_MS = 100;

/** Builds the ledger beside a load, with no node, and fails unless it comes to the signed books. It needs no key. */
export async function reachBooks(
  context: Context,
  address: DatabaseAddress,
  books: Books,
  loading: Promise<void>,
): Promise<void> {
  const { settings, log, signal } = context;
  const timeoutMs = settings.INDEXER_DATABASE_TIMEOUT_MS;

  /** Keeps up while `input` is being made, and then does the rest. */
  async function follow(projection: Projection, input: Promise<unknown>): Promise<string | undefined> {
    const made = new AbortController();
    await using runner = new Runner(address, timeoutMs, log, signal);
    // A lasting fault comes again below.
    const following = runner.follow(projection, POLL_MS, made.signal).catch(() => {});
    await input.finally(() => made.abort()).finally(() => following);
    return (await runner.once(projection))?.reason;
  }

  const nodes = nodeOptions(settings, { urls: [], timeoutMs, maxBatch: 1 });
  const options = { nodes, chainId: books.chainId, genesisFile: settings.LEDGER_GENESIS_FILE, insistsOnFile: true };
  const booking = follow(ledgerProjection(options), loading);
  await follow(statementProjection({ keptCheckpoints: settings.PROOF_KEPT_CHECKPOINTS }), booking);

  await using session = new Session(address, timeoutMs);
  const height = await session.run(ledgerHeight);
  if (height < books.height) throw new FatalError(`the ledger stops at block ${height}: ${await booking}`);
  const outcome = await session.run(compareWithExpected);
  if (outcome?.level === "error") throw new FatalError(outcome.words);
  if (outcome) log[outcome.level](outcome.words);
  await session.run(refreshBalances);
}
