import { promisify } from "node:util";
import { constants, gunzip } from "node:zlib";
import type { Signer } from "../../client/agreement.ts";
import type { Series } from "../../proofs/archive.ts";
import { ProofError } from "../../proofs/hash.ts";

export const MAX_UNPACKED_BYTES = 256 * 1024 * 1024;
/** So much of a reply may be held as events before it is proved, and no segment is begun after it. */
export const HELD_BYTES = 8 * 1024 * 1024;

/** Some consecutive segments of a series, as a source gave them. */
export interface Parcel {
  /** The gzip of a JSON list. */
  gzip: Buffer;
  first: number;
  pathOf(segment: number): string[];
  /** In an archive. */
  file?: string;
}

/** A source does not have what is asked for, which is no fault. */
export class Lacking extends Error {}

/** A live peer or an archive. Nothing that it gives is believed before it has been checked. */
export interface Source extends Signer {
  /** What is wrong with one of its files says nothing of the others, and does not pass. */
  isArchive: boolean;
  /** How many segments it has, where that is known. */
  count(series: Series): Promise<number>;
  /** One that holds segment `from`, with paths in the tree of `size` segments. Those from `end` on are not needed. */
  parcel(series: Series, from: number, end: number, tree: { size: number; height: number }): Promise<Parcel>;
  genesis(): Promise<{ text: Buffer; file?: string }>;
}

/** Into one buffer, of the size that gzip states at its end. Joining pieces would take twice the memory. */
export function unpack(gzip: Buffer): Promise<Buffer> {
  const size = gzip.readUInt32LE(gzip.length - 4);
  if (size > MAX_UNPACKED_BYTES) throw new ProofError("its segments are too large");
  // Frees the copies that reading a large reply has left.
  if (size > HELD_BYTES) Bun.gc(true);
  return promisify(gunzip)(gzip, { maxOutputLength: size || 1, chunkSize: size + constants.Z_MIN_CHUNK });
}

/** Whatever goes wrong in reading what has arrived is the sender's fault. */
export async function reading<T>(what: string, file: string | undefined, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    const problem = error instanceof ProofError ? error.message : `its ${what} cannot be read`;
    throw new ProofError(file ? `${file}: ${problem}` : problem);
  }
}
