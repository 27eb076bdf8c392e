import { failure } from "../../client/errors.ts";
import { type Json, toBooks, toCheckpoint } from "../../client/operator.ts";
import {
  type Index,
  type IndexedFile,
  isIntact,
  MANIFEST,
  type Manifest,
  parseManifest,
  requireFileName,
  type Series,
} from "../../proofs/archive.ts";
import type { SignedBooks } from "../../proofs/books.ts";
import type { Checkpoint, SignedCheckpoint } from "../../proofs/checkpoint.ts";
import { ProofError, requireHash } from "../../proofs/hash.ts";
import { mayExceedValues } from "../../proofs/json-elements.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { SegmentTree } from "../../proofs/segment-tree.ts";
import { Lacking, type Parcel, reading, type Source, unpack } from "./source.ts";

const MAX_LIST = { bytes: 4 * 1024 * 1024, values: 100_000 };

/** Gives a file of the archive, or undefined if it has none of that name. */
export type ReadFile = (name: string) => Promise<Buffer | undefined>;

interface Listing {
  tree: SegmentTree;
  files: { name: string; first: number }[];
  /** How many of the manifest's indexes it has taken in. */
  indexes: number;
}

export class ArchiveSource implements Source {
  readonly isArchive = true;
  private manifest: Manifest | undefined;
  private readonly listings = new Map<Series, Listing>();

  constructor(
    readonly name: string,
    private readonly readFile: ReadFile,
  ) {}

  async checkpoint(height?: number): Promise<SignedCheckpoint> {
    return toCheckpoint(statementAt((await this.readManifest()).checkpoints, "checkpoint", height));
  }

  async books(height?: number): Promise<SignedBooks> {
    return toBooks(statementAt((await this.readManifest()).books, "signed books", height));
  }

  async count(series: Series): Promise<number> {
    const [newest] = (await this.readManifest())[series === "events" ? "checkpoints" : "books"];
    return Math.floor(Number(newest?.height) / Number(newest?.segmentBlocks)) || 0;
  }

  async parcel(series: Series, from: number, _: number, { size }: { size: number }): Promise<Parcel> {
    const { tree, files } = await this.list(series, size);
    const { name, first } = files.findLast((file) => file.first <= from) as Listing["files"][0];
    return { gzip: await this.read(name), first, file: name, pathOf: (segment) => tree.inclusion(segment, size) };
  }

  async genesis(): Promise<{ text: Buffer; file: string }> {
    const { genesis: file } = await this.readManifest();
    if (!file) throw new Lacking("it has no genesis");
    const gzip = await this.read(file);
    return { text: await reading("genesis", file, async () => unpack(gzip)), file };
  }

  /** Once, so that a later run of the writer changes nothing for this reader. */
  private async readManifest(): Promise<Manifest> {
    if (this.manifest) return this.manifest;
    const bytes = await this.readFile(MANIFEST);
    if (!bytes) throw new Lacking(`${MANIFEST} is missing`);
    this.manifest = parseManifest(textOfList(MANIFEST, bytes));
    return this.manifest;
  }

  private async list(series: Series, size: number): Promise<Listing> {
    const names = (await this.readManifest())[series];
    const listing = this.listings.getOrInsert(series, { tree: new SegmentTree(nativeHash), files: [], indexes: 0 });
    for (const { tree, files } = listing; tree.size < size; listing.indexes++) {
      const name = names[listing.indexes];
      if (!name) throw new ProofError(`it has the ${series} of only ${tree.size} segments`);
      const text = textOfList(name, await this.read(name));
      const checked = ({ name, digests }: IndexedFile): IndexedFile => ({ name, digests: digests.map(requireHash) });
      const index = await reading("index", name, async () => (JSON.parse(text) as Index).map(checked));
      for (const file of index.filter(({ digests }) => digests.length > 0)) {
        files.push({ name: file.name, first: tree.size });
        for (const digest of file.digests) tree.append(digest);
      }
    }
    return listing;
  }

  private async read(name: string): Promise<Buffer> {
    const bytes = await this.readFile(requireFileName(name));
    if (!bytes) throw new ProofError(`${name} is missing`);
    if (!isIntact(name, bytes, nativeHash)) throw new ProofError(`${name} is cut or altered`);
    return bytes;
  }
}

function textOfList(name: string, bytes: Buffer): string {
  if (bytes.length > MAX_LIST.bytes || mayExceedValues(bytes, MAX_LIST.values))
    throw new ProofError(`${name} is too large`);
  return bytes.toString();
}

function statementAt(kept: readonly Checkpoint[], what: string, height: number | undefined): Json {
  const found = kept.find((statement) => height === undefined || statement.height === height);
  if (!found) throw failure("unavailable", `it has no ${what}${height ? ` at block ${height}` : ""}`);
  return { ...found };
}
