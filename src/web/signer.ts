// Whose signature the page accepts, and the last checkpoint that it saw from them.
import { HistoryVerifier } from "../client/index.ts";
import type { Checkpoint } from "../proofs/checkpoint.ts";
import { byId, element, errorLine, fill } from "./dom.ts";
import { indexerUrl, v2 } from "./indexer.ts";

export class WrongKeyError extends Error {
  constructor(readonly serverKey: string) {
    super("the server signs with another key than the one in the address");
  }
}

// Stands in for the browser's storage, which may be blocked or full.
const seen = new Map<string, Checkpoint | undefined>();
const storageKey = (signer: string): string => `checkpoint ${signer}`;

function lastSeen(signer: string): Checkpoint | undefined {
  try {
    return JSON.parse(localStorage.getItem(storageKey(signer)) ?? "null") ?? seen.get(signer);
  } catch {
    return seen.get(signer);
  }
}

/** With none, the signer's next checkpoint is accepted, whatever was seen before. */
export function rememberCheckpoint(signer: string, checkpoint: Checkpoint | undefined): void {
  seen.set(signer, checkpoint);
  try {
    localStorage.setItem(storageKey(signer), JSON.stringify(checkpoint ?? null));
  } catch {
    // It is then kept until the page closes.
  }
}

/** The last block that is signed, or 0. */
export async function readSealedHeight(): Promise<number> {
  const { height } = await v2.get("merklized-state/height").catch((error) => {
    // Proofs are turned off.
    if (error.code === 404) return { height: 0 };
    throw error;
  });
  return Number(height ?? 0);
}

/** The key that the server signs with, which must be `trusted` if that is given. Undefined while nothing is sealed. */
export async function readSigner(trusted: string): Promise<string | undefined> {
  if (!(await readSealedHeight())) return undefined;
  const { publicKey } = await v2.checkpoint();
  if (trusted && trusted.toLowerCase() !== publicKey) throw new WrongKeyError(publicKey);
  return publicKey;
}

/** It sends no more requests once `superseded`. */
export function verifierFor(signer: string, superseded: AbortSignal): HistoryVerifier {
  return new HistoryVerifier({
    urls: [indexerUrl],
    trustedKeys: [signer],
    lastSeen: lastSeen(signer),
    async fetch(url, init) {
      superseded.throwIfAborted();
      return fetch(url, init);
    },
  });
}

/** Above all else, and without waiting for an account. An outage only puts it off. */
export async function showWrongKey(key: string, superseded: AbortSignal): Promise<void> {
  fill(byId("trust"));
  const found = key && (await readSigner(key).catch((error: Error) => error));
  if (superseded.aborted || typeof found === "string") return;
  if (found instanceof WrongKeyError)
    fill(
      byId("trust"),
      errorLine(
        "This is the wrong key: the server does not sign with the one in the address, so nothing here is proved.",
      ),
      element("p", { class: "note" }, "The server signs with ", element("code", {}, found.serverKey)),
    );
  else addEventListener("status", () => showWrongKey(key, superseded), { once: true, signal: superseded });
}
