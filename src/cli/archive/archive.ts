import { digestOfEvents, digestOfFacts } from "../../ingest/catchup/segment-digest.ts";
import { ARCHIVE_FORMAT, type Manifest } from "../../proofs/archive.ts";
import type { SignedBooks } from "../../proofs/books.ts";
import type { Checkpoint } from "../../proofs/checkpoint.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { openSegment } from "../../proofs/segment-codec.ts";
import { KeptBooks } from "../../queries/proofs/books.ts";
import { Seal } from "../../queries/proofs/seal.ts";
import { TreeCache } from "../../queries/proofs/tree-cache.ts";
import { FatalError } from "../../runtime/errors.ts";
import type { Queryable } from "../../store/connection.ts";
import { readFactTexts } from "../../store/facts/segments.ts";
import { readGenesisText } from "../../store/ledger/genesis.ts";
import type { Context } from "../context.ts";
import { asFatal, openReader } from "../database.ts";
import { ProgressDisplay } from "../progress.ts";
import { ArchiveDirectory } from "./directory.ts";
import { compress, type SeriesInput, writeSeries } from "./series.ts";

type Query = <T>(work: (sql: Queryable) => Promise<T>) => Promise<T>;

/** Each file is read in a snapshot of its own and checked against what was signed, so no long transaction is needed. */
export async function archiveCommand(context: Context, output: string): Promise<void> {
  const { log, signal } = context;
  await using database = await openReader(context);
  const query: Query = (work) => database.reader.snapshot(work, signal).catch(asFatal);
  const { checkpoints, books, tree, factDigests } = await query(readSigned);
  const [newest, directory] = [checkpoints[0] as Checkpoint, new ArchiveDirectory(output)];
  const { height, segmentBlocks: size } = newest;
  const old = await directory.readManifest();
  if (old?.checkpoints[0]) requireSuccessor(newest, old.checkpoints[0], output);

  // While the ledger is off, being built again or without its genesis, the archive keeps the books that it has.
  const oldBooks = old?.books[0];
  const losesGenesis = Boolean(oldBooks?.genesisDigest) && !books[0]?.genesisDigest;
  const keepsBooks = old && oldBooks && (losesGenesis || oldBooks.height > (books[0]?.height ?? 0));
  if (keepsBooks) {
    const reason = `it has books up to block ${oldBooks.height}, and those signed here ${books[0] && losesGenesis ? "lack the genesis file" : "do not reach that yet"}`;
    if (oldBooks.segmentsRoot !== tree.root(oldBooks.height / size)) throw leftAsItIs(output, reason);
    log.warn(`only the archive's events are brought up to date: ${reason}`);
  }
  const display = new ProgressDisplay(log, "archive");
  const range = { first: 1, last: height };
  const events: SeriesInput = {
    name: "events",
    digests: tree.allDigests(),
    read: (segment) =>
      query(async (sql) => {
        const pieces = await Array.fromAsync(new Seal(sql, checkpoints, new TreeCache()).packed(segment));
        const text = Buffer.from(pieces.join(""));
        const { times, runs } = openSegment(text);
        return [{ text, digest: digestOfEvents(segment * size + 1, times, runs()) }];
      }),
    onProgress: (done) =>
      display.show({ range, missing: [{ first: done * size + 1, last: height }], blocks: done * size }),
  };
  const facts: SeriesInput = {
    name: "facts",
    digests: factDigests,
    async read(from, end) {
      const texts = (await query((sql) => readFactTexts(sql, from, end, size))).map((text) => Buffer.from(text));
      return texts.map((text) => ({ text, digest: digestOfFacts(text) }));
    },
    onProgress() {},
  };

  const written = await writeSeries(directory, events, old?.events ?? []).finally(() => display.close());
  const booked = keepsBooks
    ? { indexes: old.facts, outdated: [] }
    : await writeSeries(directory, facts, old?.facts ?? []);
  const manifest: Manifest = {
    archive: ARCHIVE_FORMAT,
    checkpoints: [...checkpoints],
    books: keepsBooks ? old.books : [...books],
    genesis: keepsBooks ? old.genesis : await writeGenesis(directory, query, books[0], old),
    events: written.indexes,
    facts: booked.indexes,
  };
  await directory.publish(manifest, [...written.outdated, ...booked.outdated]);
  if (manifest.books.length === 0)
    log.warn(
      "no books are signed yet, so the archive lacks the ledger's facts: run the indexer, or ledger and then seal",
    );
  const { files, bytes } = directory.added;
  log.info(
    {
      height,
      books_height: manifest.books[0]?.height,
      publicKey: checkpoints[0]?.publicKey,
      added_files: files,
      added_bytes: bytes,
    },
    "archive written",
  );
}

async function readSigned(sql: Queryable) {
  const [seal, books] = [await Seal.read(sql), await KeptBooks.read(sql)];
  if (seal.kept.length === 0) throw new FatalError("nothing is sealed yet: run seal, or the indexer");
  const factDigests = books.kept.length > 0 ? (await books.factTree()).allDigests() : [];
  return { checkpoints: seal.kept, books: books.kept, tree: await seal.segmentTree(), factDigests };
}

function leftAsItIs(output: string, reason: string): FatalError {
  return new FatalError(`the archive in ${output} is left as it is: ${reason}`);
}

/** An archive is a backup, so nothing less takes its place. */
function requireSuccessor(ours: Checkpoint, old: Checkpoint, output: string): void {
  const refuse = (reason: string): never => {
    throw leftAsItIs(output, reason);
  };
  if (old.chainId !== ours.chainId) refuse("it is of another chain");
  if (old.segmentBlocks !== ours.segmentBlocks) refuse("it has another segment size, so choose a new directory");
  if (old.height > ours.height) refuse(`it reaches block ${old.height}, and the seal here only block ${ours.height}`);
}

async function writeGenesis(
  directory: ArchiveDirectory,
  query: Query,
  books: SignedBooks | undefined,
  old: Manifest | undefined,
): Promise<string | null> {
  if (!books?.genesisDigest) return null;
  const isSame = old?.books[0]?.genesisDigest === books.genesisDigest;
  if (isSame && old.genesis && (await directory.readIntact(old.genesis))) return old.genesis;
  const text = Buffer.from((await query((sql) => Array.fromAsync(readGenesisText(sql)))).join(""));
  if (nativeHash(text) !== books.genesisDigest)
    throw new FatalError(
      "the stored genesis accounts are not those that were signed: if the file was replaced, run this again",
    );
  return directory.add("genesis", 0, await compress(text));
}
