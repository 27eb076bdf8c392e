import { join } from "node:path";
import type { Settings } from "../../config/schema.ts";
import { Runner } from "../../projections/runner.ts";
import { KeyError, loadKey } from "../../projections/seal/key.ts";
import { prepareSeal, type SealingOptions } from "../../projections/seal/sealing.ts";
import { statementProjection } from "../../projections/statement/statement.ts";
import { migrate } from "../../store/migrate.ts";
import { signStatements } from "../../store/seal/statements.ts";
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
  await signDueStatements(runner, sealingOptions(settings).keyFile);
}

export function sealingOptions(settings: Settings): SealingOptions {
  return {
    keyFile: settings.PROOF_KEY_FILE ?? join(settings.WALLET_DATA_DIR, "proof-key"),
    segmentBlocks: settings.given.has("PROOF_SEGMENT_BLOCKS") ? settings.PROOF_SEGMENT_BLOCKS : undefined,
    keptCheckpoints: settings.PROOF_KEPT_CHECKPOINTS,
  };
}

/** A wrong or missing key is the seal's to report. */
export async function signDueStatements(runner: Runner, keyFile: string, upTo?: number): Promise<void> {
  await runner.query((sql) =>
    signStatements(sql, (signer) => loadKey(keyFile, signer), upTo).catch((error) => {
      if (!(error instanceof KeyError)) throw error;
    }),
  );
}
