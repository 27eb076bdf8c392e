import { FORMAT_VERSION, publicKeyOf, signCheckpoint } from "../../proofs/checkpoint.ts";
import { FatalError } from "../../runtime/errors.ts";
import { changeSigner, readSealSettings, setSegmentBlocks } from "../../store/seal/checkpoints.ts";
import type { Projection } from "../projection.ts";
import type { Runner } from "../runner.ts";
import { loadKey } from "./key.ts";
import type { SealerOptions } from "./sealer.ts";

// Each pass starts a thread, and writes every account that it has met.
const PASS_WHILE_LOADING_BLOCKS = 100_000;

export interface SealingOptions {
  keyFile: string;
  /** Lets that key take the place of the one that has sealed the database. */
  changeKey?: boolean;
  /** Without it, the size that the database has. */
  segmentBlocks?: number;
  keptCheckpoints: number;
  /** While history is being loaded, its last segments wait: their checkpoints would be pruned at once. */
  isLoading?(): boolean;
}

/** Settles the key and the segment size with the database. */
export async function prepareSeal(runner: Runner, options: SealingOptions): Promise<Projection<SealerOptions>> {
  const { log } = runner;
  const { signer, segmentBlocks: storedSize } = await runner.query(readSealSettings);
  const { keyFile, changeKey, keptCheckpoints, segmentBlocks = storedSize } = options;
  const secretKey = loadKey(keyFile, changeKey ? null : signer);
  const publicKey = publicKeyOf(secretKey);
  // From the first start, since that is when the operator is shown the key to publish.
  if (signer !== publicKey) {
    await runner.query((sql) => changeSigner(sql, publicKey, (checkpoint) => signCheckpoint(checkpoint, secretKey)));
    if (signer)
      log.warn({ publicKey, previous: signer }, "the signing key has changed: give every verifier the new public key");
  }
  if (segmentBlocks !== storedSize && (await runner.query((sql) => setSegmentBlocks(sql, segmentBlocks))))
    log.warn("PROOF_SEGMENT_BLOCKS has changed, so all history is sealed again");
  log.info({ publicKey }, "sealing");
  return {
    name: "seal",
    version: FORMAT_VERSION,
    worker: new URL("worker.ts", import.meta.url),
    options: { secretKey, keptCheckpoints, segmentBlocks },
    get leastBlocks() {
      return segmentBlocks + (options.isLoading?.() ? keptCheckpoints * segmentBlocks + PASS_WHILE_LOADING_BLOCKS : 0);
    },
    messages: { busy: "sealing history", done: "sealed" },
  };
}

/** Seals until the runner stops. With no size of its own, it takes up one that a catch-up adopts meanwhile. */
export async function followSeal(
  runner: Runner,
  projection: Projection<SealerOptions>,
  options: SealingOptions,
  pollIntervalMs: number,
): Promise<void> {
  try {
    await runner.follow(projection, pollIntervalMs);
  } catch (error) {
    if (!(error instanceof FatalError) || options.segmentBlocks !== undefined) throw error;
    if ((await runner.query(readSealSettings)).segmentBlocks === projection.options.segmentBlocks) throw error;
    await followSeal(runner, await prepareSeal(runner, options), options, pollIntervalMs);
  }
}
