import { join } from "node:path";
import type { Settings } from "../config/schema.ts";
import { FatalError, messageOf } from "../errors.ts";
import { loadOrCreateKey } from "../ingest/seal/key.ts";
import { runSealing, type SealingOptions } from "../ingest/seal/sealing.ts";
import type { Logger } from "../log.ts";
import { migrate } from "../store/migrate.ts";
import type { Context } from "./context.ts";
import { asFatal, openDatabase } from "./database.ts";

export async function sealCommand(context: Context): Promise<void> {
  const options = sealingOptions(context.settings);
  await using database = await openDatabase(context, ["writer"]);
  await migrate(database.writer).catch(asFatal);
  await runSealing(database.writer, options, context.log, context.signal);
}

/** For the indexer, which must run on a read-only file system too: where it cannot keep a key, it does not seal. */
export function optionalSealing(settings: Settings, log: Logger): SealingOptions | undefined {
  if (!settings.PROOF_SEALING) return undefined;
  try {
    return { ...sealingOptions(settings), pollIntervalMs: settings.INDEXER_POLL_INTERVAL_MS };
  } catch (error) {
    if (settings.PROOF_KEY_FILE || !(error as Error).cause) throw error;
    log.warn(`history is not sealed: ${messageOf(error)}`);
    return undefined;
  }
}

function sealingOptions(settings: Settings): SealingOptions {
  const file = settings.PROOF_KEY_FILE ?? join(settings.WALLET_DATA_DIR, "proof-key");
  try {
    return {
      secretKey: loadOrCreateKey(file),
      segmentBlocks: settings.PROOF_SEGMENT_BLOCKS,
      keptCheckpoints: settings.PROOF_KEPT_CHECKPOINTS,
      databaseTimeoutMs: settings.INDEXER_DATABASE_TIMEOUT_MS,
    };
  } catch (cause) {
    if (cause instanceof FatalError) throw cause;
    throw new FatalError(`cannot keep the signing key in ${file} (PROOF_KEY_FILE): ${messageOf(cause)}`, { cause });
  }
}
