import { join } from "node:path";
import type { Settings } from "../config/schema.ts";
import { runSealing, type SealingOptions } from "../projections/seal/sealing.ts";
import { migrate } from "../store/migrate.ts";
import type { Context } from "./context.ts";
import { asFatal, openDatabase } from "./database.ts";

export interface SealFlags {
  changeKey?: boolean;
}

export async function sealCommand(context: Context, { changeKey }: SealFlags = {}): Promise<void> {
  await using database = await openDatabase(context, ["writer"]);
  await migrate(database.writer).catch(asFatal);
  await runSealing(database.writer, { ...sealingOptions(context.settings), changeKey }, context.log, context.signal);
}

/** For the indexer, which seals as it goes unless that is turned off. */
export function optionalSealing(settings: Settings): SealingOptions | undefined {
  if (!settings.PROOF_SEALING) return undefined;
  return { ...sealingOptions(settings), pollIntervalMs: settings.INDEXER_POLL_INTERVAL_MS };
}

function sealingOptions(settings: Settings): SealingOptions {
  return {
    keyFile: settings.PROOF_KEY_FILE ?? join(settings.WALLET_DATA_DIR, "proof-key"),
    segmentBlocks: settings.given.has("PROOF_SEGMENT_BLOCKS") ? settings.PROOF_SEGMENT_BLOCKS : undefined,
    keptCheckpoints: settings.PROOF_KEPT_CHECKPOINTS,
    databaseTimeoutMs: settings.INDEXER_DATABASE_TIMEOUT_MS,
  };
}
