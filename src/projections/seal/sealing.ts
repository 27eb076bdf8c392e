import { publicKeyOf, signCheckpoint } from "../../proofs/checkpoint.ts";
import { callsTo } from "../../runtime/channel.ts";
import { PassingError } from "../../runtime/errors.ts";
import type { Logger } from "../../runtime/log.ts";
import { pause, unlessAborted } from "../../runtime/waiting.ts";
import { type DatabaseAddress, type Queryable, unlessFailure } from "../../store/connection.ts";
import { classify } from "../../store/faults.ts";
import { DatabaseRetry } from "../../store/retry.ts";
import { changeSigner, readSigner } from "../../store/seal/checkpoints.ts";
import { hasWork, readSealProgress, setSegmentBlocks } from "../../store/seal/progress.ts";
import { Session } from "../../store/session.ts";
import { KeyError, loadKey } from "./key.ts";
import type { SealerOptions } from "./sealer.ts";
import type { SealThread } from "./worker.ts";

const LOG_EVERY_MS = 10_000;

export interface SealingOptions extends Omit<SealerOptions, "secretKey"> {
  keyFile: string;
  /** Lets that key take the place of the one that has sealed the database. */
  changeKey?: boolean;
  /** Without it, the size that the database has. */
  segmentBlocks?: number;
  databaseTimeoutMs: number;
  /** Without it, sealing ends once there is nothing left to do. */
  pollIntervalMs?: number;
}

/** Keeps the seal up with the store, on a migrated database. A thread is started only while there is work. */
export async function runSealing(
  address: DatabaseAddress,
  { keyFile, changeKey, ...given }: SealingOptions,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const retry = new DatabaseRetry(log, signal);
  await using session = new Session(address, given.databaseTimeoutMs);
  const query = <T>(work: (sql: Queryable) => Promise<T>): Promise<T> => retry.run(() => session.run(work));
  const signer = await query(readSigner);
  let secretKey: string;
  try {
    secretKey = loadKey(keyFile, changeKey ? null : signer);
  } catch (error) {
    if (!(error instanceof KeyError) || given.pollIntervalMs === undefined) throw error;
    // Wallets need the tail more than they need proofs. A read-only file system is no fault until something is sealed.
    return log[signer ? "error" : "warn"](`history is not sealed: ${error.message}`);
  }
  const [options, publicKey] = [{ ...given, secretKey }, publicKeyOf(secretKey)];
  // From the first start, since that is when the operator is shown the key to publish.
  if (signer !== publicKey) {
    await query((sql) => changeSigner(sql, publicKey, (checkpoint) => signCheckpoint(checkpoint, secretKey)));
    if (signer)
      log.warn({ publicKey, previous: signer }, "the signing key has changed: give every verifier the new public key");
  }
  const { segmentBlocks } = options;
  if (segmentBlocks && (await query((sql) => setSegmentBlocks(sql, segmentBlocks)))) {
    log.warn("PROOF_SEGMENT_BLOCKS has changed, so all history is sealed again");
  }
  log.info({ publicKey }, "sealing");
  if (options.pollIntervalMs === undefined) return sealAll(address, options, retry, log, signal);
  while (!signal.aborted) {
    // The tail reports a database that is down.
    const progress = await unlessAborted(
      session.run(readSealProgress).catch((error) => {
        if (!(classify(error) instanceof PassingError)) throw classify(error);
      }),
      signal,
    );
    if (progress && hasWork(progress)) await sealAll(address, options, retry, log, signal);
    await pause(options.pollIntervalMs, signal);
  }
}

async function sealAll(
  address: DatabaseAddress,
  options: SealerOptions & Pick<SealingOptions, "databaseTimeoutMs">,
  retry: DatabaseRetry,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const worker = new Worker(new URL("worker.ts", import.meta.url));
  const call = callsTo<SealThread>(worker);
  const step = async (): Promise<number | undefined> =>
    unlessFailure(await unlessAborted(call("step", address, options), signal)).height;
  try {
    let [sealed, loggedAt] = [undefined as number | undefined, Date.now()];
    for (let height = await retry.run(step); height !== undefined; height = await retry.run(step)) {
      sealed = height;
      if (Date.now() - loggedAt < LOG_EVERY_MS) continue;
      loggedAt = Date.now();
      log.info({ height }, "sealing history");
    }
    if (sealed !== undefined) log.info({ height: sealed }, "sealed");
  } finally {
    await call("close").catch(() => {});
    worker.terminate();
  }
}
