// The files of an archive. Only the statements in the manifest are signed; all else is checked against them.
import type { SignedBooks } from "./books.ts";
import type { SignedCheckpoint } from "./checkpoint.ts";
import { type Hash, ProofError } from "./hash.ts";

export const ARCHIVE_FORMAT = 1;
export const MANIFEST = "manifest.json";

/** What each segment has: its events, and the ledger's facts. */
export type Series = "events" | "facts";

export interface Manifest extends Record<Series, string[]> {
  archive: number;
  /** Newest first, as `books` is. */
  checkpoints: SignedCheckpoint[];
  books: SignedBooks[];
  genesis: string | null;
}

/** The manifest names an index for each run of segments of a series. */
export type Index = IndexedFile[];

export interface IndexedFile {
  name: string;
  digests: string[];
}

const FILE_NAME = /^(?:events|facts|index|genesis)\/\d+-([0-9a-f]{32})\.(?:bin|json)$/;

/** A name holds its content's hash, so a file is never changed, and a damaged one shows at once. */
export function fileName(folder: Series | "index" | "genesis", number: number, bytes: Uint8Array, hash: Hash): string {
  const extension = folder === "index" ? "json" : "bin";
  return `${folder}/${String(number).padStart(6, "0")}-${hash(bytes).slice(0, 32)}.${extension}`;
}

/** A name comes from a stranger, and must not lead out of the archive. */
export function requireFileName(name: string): string {
  if (typeof name === "string" && FILE_NAME.test(name)) return name;
  throw new ProofError("it names a file that is no part of an archive");
}

export function isIntact(name: string, bytes: Uint8Array, hash: Hash): boolean {
  return FILE_NAME.exec(name)?.[1] === hash(bytes).slice(0, 32);
}

export function parseManifest(text: string): Manifest {
  let manifest: Manifest;
  try {
    manifest = JSON.parse(text);
  } catch {
    throw new ProofError(`${MANIFEST} is cut or altered`);
  }
  if (manifest?.archive > ARCHIVE_FORMAT) throw new ProofError(`${MANIFEST} is of a later release`);
  const lists = [manifest?.checkpoints, manifest?.books, manifest?.events, manifest?.facts];
  if (manifest?.archive !== ARCHIVE_FORMAT || !lists.every((list) => Array.isArray(list) && list.every(Boolean)))
    throw new ProofError(`${MANIFEST} is not that of an archive`);
  return manifest;
}
