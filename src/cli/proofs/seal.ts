import { join } from "node:path";
import type { Settings } from "../../config/schema.ts";
import { Runner } from "../../projections/runner.ts";
import { KeyError, loadKey } from "../../projections/seal/key.ts";
import { prepareSeal, type SealingOptions } from "../../projections/seal/sealing.ts";
import { compareWithExpected, statementProjection } from "../../projections/statement/statement.ts";
import { FatalError } from "../../runtime/errors.ts";
import { migrate } from "../../store/migrate.ts";
import { readStatementState, signStatements } from "../../store/seal/statements.ts";
import type { Context } from "../context.ts";
import { asFatal, openDatabase } from "../database.ts";

export interface SealFlags {
  changeKey?: boolean;
}

export async function sealCommand(context: Context, { changeKey }: SealFlags = {}): Promise<void> {
  await using database = await openDatabase(context, ["writer"]);
  await migrate(database.writer, context.settings.INDEXER_DATABASE_TIMEOUT_MS, context).catch(asFatal);
  const { settings, log, signal } = context;
  await using runner = new Runner(database.writer, settings.INDEXER_DATABASE_TIMEOUT_MS, log, signal);
  await runner.once(await prepareSeal(runner, { ...sealingOptions(settings), changeKey }));
  if (settings.LEDGER_ENABLED) await runner.once(statementProjection(sealingOptions(settings)));
  const outcome = await signDueStatements(runner, settings);
  if (outcome?.level === "error") throw new FatalError(outcome.words);
}

export function sealingOptions(settings: Settings): SealingOptions {
  return {
    keyFile: settings.PROOF_KEY_FILE ?? join(settings.WALLET_DATA_DIR, "proof-key"),
    segmentBlocks: settings.given.has("PROOF_SEGMENT_BLOCKS") ? settings.PROOF_SEGMENT_BLOCKS : undefined,
    keptCheckpoints: settings.PROOF_KEPT_CHECKPOINTS,
  };
}

/** It signs none while the ledger misses the peers' books, and returns how the two compare. */
export async function signDueStatements(
  runner: Runner,
  settings: Settings,
  signs = true,
): ReturnType<typeof compareWithExpected> {
  // First, so that none is signed that was made after the comparison.
  const { newest } = await runner.query(readStatementState);
  const outcome = settings.CATCHUP_PEER_URLS && (await runner.query(compareWithExpected));
  if (outcome?.level === "error")
    return { ...outcome, words: `${outcome.words}. No books are signed while CATCHUP_PEER_URLS is set` };
  if (!signs) return outcome;
  await runner.query((sql) =>
    signStatements(sql, (signer) => loadKey(sealingOptions(settings).keyFile, signer), newest).catch((error) => {
      // A wrong or missing key is the seal's to report.
      if (!(error instanceof KeyError)) throw error;
    }),
  );
  return outcome;
}
