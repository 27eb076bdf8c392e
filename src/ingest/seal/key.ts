import { linkSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { FatalError } from "../../errors.ts";

/** The Ed25519 key that signs checkpoints, made at the first run. It is no Blurt key, and can move no funds. */
export function loadOrCreateKey(file: string): string {
  if (!statSync(file, { throwIfNoEntry: false })) create(file);
  const key = readFileSync(file, "utf8").trim().toLowerCase();
  if (/^[0-9a-f]{64}$/.test(key)) return key;
  throw new FatalError(
    `${file} (PROOF_KEY_FILE) is not a key of 64 hex digits: restore it, or delete it to get a new one`,
  );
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
