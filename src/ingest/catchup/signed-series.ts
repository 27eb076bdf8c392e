import type { Series } from "../../proofs/archive.ts";
import type { Checkpoint } from "../../proofs/checkpoint.ts";
import { ProofError } from "../../proofs/hash.ts";
import { elementsOf } from "../../proofs/json-elements.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { openSegment } from "../../proofs/segment-codec.ts";
import { rootUpTo, verifyInclusion } from "../../proofs/segment-tree.ts";
import { digestOfEvents, digestOfFacts } from "./segment-digest.ts";
import { HELD_BYTES, Lacking, reading, type Source, unpack } from "./source.ts";
import type { Suppliers } from "./suppliers.ts";

/** It must call `requireSigned` with the segment's digest before it believes anything. */
type Open<Segment> = (json: Buffer, segment: number, requireSigned: (digest: string) => void) => Segment;

/** The events or the facts under one signed root, from whichever source has them. */
export class SignedSeries {
  readonly segmentBlocks: number;
  private readonly size: number;
  /** By the tree's size. */
  private readonly roots: Map<number, string>;

  constructor(
    readonly suppliers: Suppliers,
    private readonly name: Series,
    { height, segmentBlocks }: Checkpoint,
    root: string,
  ) {
    this.segmentBlocks = segmentBlocks;
    this.size = height / segmentBlocks;
    this.roots = new Map([[this.size, root]]);
  }

  /** At least segment `from`. An archive that is older than the root gives what it has. */
  async fetch<Segment>(source: Source, from: number, end: number, open: Open<Segment>) {
    const size = Math.min(this.size, await source.count(this.name));
    if (from >= size) throw new Lacking(`it has the ${this.name} of only ${size * this.segmentBlocks} blocks`);
    await this.rootAt(size);
    return this.fetchIn(size, source, from, Math.min(end, size), open);
  }

  /** The signed tree's root when it had so many segments, which the path of the last of them gives. */
  async rootAt(size: number): Promise<string> {
    const known = this.roots.get(size);
    if (known) return known;
    const root = await this.suppliers.ask(`block ${size * this.segmentBlocks}`, async (source) => {
      if ((await source.count(this.name)) < this.size) throw new Lacking("it is older than the checkpoint");
      const { segments, pathOf } = await this.fetchIn(this.size, source, size - 1, size, (json, at, requireSigned) => {
        const digest = this.digestOf(json, at);
        requireSigned(digest);
        return digest;
      });
      return rootUpTo(segments[0] as string, size - 1, this.size, pathOf(size - 1), nativeHash);
    });
    this.roots.set(size, root);
    return root;
  }

  private digestOf(json: Buffer, segment: number): string {
    if (this.name === "facts") return digestOfFacts(json);
    const { times, runs } = openSegment(json);
    return digestOfEvents(segment * this.segmentBlocks + 1, times, runs());
  }

  private async fetchIn<Segment>(size: number, source: Source, from: number, end: number, open: Open<Segment>) {
    const root = this.roots.get(size) as string;
    const { gzip, first, pathOf, file } = await source.parcel(this.name, from, end, {
      size,
      height: size * this.segmentBlocks,
    });
    return reading("segments", file, async () => {
      const segments: Segment[] = [];
      let bytes = 0;
      for (const json of elementsOf(await unpack(gzip)).drop(from - first)) {
        const at = from + segments.length;
        segments.push(open(json, at, (digest) => verifyInclusion(digest, at, size, pathOf(at), root, nativeHash)));
        bytes += json.length;
        if (at + 1 === end || bytes > HELD_BYTES) break;
      }
      if (segments.length === 0) throw new ProofError("it sent no segment");
      return { segments, file, pathOf };
    });
  }
}
