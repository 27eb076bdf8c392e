import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { publicKeyOf } from "../../proofs/checkpoint.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";

/** There is no key that may sign this database's checkpoints. */
export class KeyError extends FatalError {
  /** For the indexer's log. A read-only file system is no fault until something is sealed. */
  level: "warn" | "error" = "warn";
}

/**
 * The Ed25519 key that signs checkpoints. It is no Blurt key, and can move no funds.
 * It must be the `signer`'s. Only where there is no signer is a missing one made.
 */
export function loadKey(file: string, signer: string | null): string {
  if (signer && !existsSync(file)) throw wrongKey(signer, `${file} (PROOF_KEY_FILE) does not exist`);
  const key = readOrCreate(file).trim().toLowerCase();
  if (!/^[0-9a-f]{64}$/.test(key)) {
    const problem = `${file} (PROOF_KEY_FILE) is not a key of 64 hex digits`;
    throw signer ? wrongKey(signer, problem) : new KeyError(`${problem}: restore it, or delete it to get a new one`);
  }
  if (signer && publicKeyOf(key) !== signer) throw wrongKey(signer, `${file} (PROOF_KEY_FILE) holds another`);
  return key;
}

export function wrongKey(signer: string, problem: string): KeyError {
  const error = new KeyError(
    `this database is sealed with the key ${signer}, but ${problem}. Point PROOF_KEY_FILE at that key and start ` +
      "again. If it is lost, run `seal --change-key`; every verifier must then be given the new public key",
  );
  error.level = "error";
  return error;
}

function readOrCreate(file: string): string {
  try {
    if (!existsSync(file)) create(file);
    return readFileSync(file, "utf8");
  } catch (cause) {
    throw new KeyError(`cannot keep the signing key in ${file} (PROOF_KEY_FILE): ${messageOf(cause)}`, { cause });
  }
}

// Linked into place, so that it is whole or absent, and two first runs end up with one key.
function create(file: string): void {
  const draft = `${file}.${crypto.randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, `${crypto.getRandomValues(Buffer.alloc(32)).toString("hex")}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
}
