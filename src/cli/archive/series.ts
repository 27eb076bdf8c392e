import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Index, IndexedFile, Series } from "../../proofs/archive.ts";
import { FatalError } from "../../runtime/errors.ts";
import type { ArchiveDirectory } from "./directory.ts";

// An index is written anew until it is full, so it stays small.
const SEGMENTS_PER_INDEX = 1000;
// A file is one transaction for whoever loads it.
const FILE = { segments: 50, bytes: 4_000_000 };

export const compress: (bytes: Buffer) => Promise<Buffer> = promisify(gzip);

export interface SeriesInput {
  name: Series;
  /** As they are signed. */
  digests: readonly string[];
  /** Some segments from `from` on, before `end`, each with the digest that its text has. */
  read(from: number, end: number): Promise<{ text: Buffer; digest: string }[]>;
  onProgress(segments: number): void;
}

/** Keeps each old file that is intact and still true. Returns the indexes' names, and the files that are true no more. */
export async function writeSeries(
  directory: ArchiveDirectory,
  input: SeriesInput,
  oldIndexes: readonly string[],
): Promise<{ indexes: string[]; outdated: string[] }> {
  const { digests } = input;
  const [indexes, outdated] = [[] as string[], [] as string[]];
  for (let start = 0; start < digests.length; start += SEGMENTS_PER_INDEX) {
    const end = Math.min(digests.length, start + SEGMENTS_PER_INDEX);
    const oldName = oldIndexes[indexes.length];
    const index: Index = [];
    let next = start;
    async function writeUpTo(until: number): Promise<void> {
      for (; next < until; input.onProgress(next)) {
        const file = await writeFile(directory, input, next, Math.min(until, next + FILE.segments));
        index.push(file);
        next += file.digests.length;
      }
    }
    for (const old of oldName ? await directory.readIndex(oldName) : []) {
      const until = Math.min(end, next + old.digests.length);
      const isTrue = Bun.deepEquals(old.digests, digests.slice(next, until));
      if (!isTrue) outdated.push(old.name);
      if (isTrue && (await directory.readIntact(old.name))) {
        index.push(old);
        next = until;
      } else await writeUpTo(until);
    }
    await writeUpTo(end);
    indexes.push(await directory.add("index", start, Buffer.from(JSON.stringify(index))));
  }
  return { indexes, outdated };
}

async function writeFile(
  directory: ArchiveDirectory,
  input: SeriesInput,
  from: number,
  end: number,
): Promise<IndexedFile> {
  const [parts, digests] = [[] as Buffer[], [] as string[]];
  for (let bytes = 0; from + digests.length < end && bytes < FILE.bytes; ) {
    for (const { text, digest } of await input.read(from + digests.length, end)) {
      const segment = from + digests.length;
      if (digest !== input.digests[segment])
        throw new FatalError(
          `the stored ${input.name} of segment ${segment} are not those that were signed: after a repair, run this again; otherwise run audit`,
        );
      parts.push(Buffer.from(digests.length === 0 ? "[" : ","), text);
      digests.push(digest);
      bytes += text.length;
    }
  }
  const bytes = await compress(Buffer.concat([...parts, Buffer.from("]")]));
  return { name: await directory.add(input.name, from, bytes), digests };
}
