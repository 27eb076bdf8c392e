import type { Operator } from "../../client/operator.ts";
import { type Books, whatDiffers, whyIncomparable } from "../../proofs/books.ts";
import type { Checkpoint } from "../../proofs/checkpoint.ts";
import type { SegmentTree } from "../../proofs/segment-tree.ts";
import { FatalError } from "../../runtime/errors.ts";

export function describeSizes(ours: number, theirs: number): string {
  return `a segment has ${ours} blocks here and ${theirs} there; set PROOF_SEGMENT_BLOCKS=${theirs} to seal with their size`;
}

/** Returns the height up to which both have the same roots, or fails naming the first segment that differs. */
export async function compareWithPeer(kept: readonly Checkpoint[], tree: SegmentTree, peer: Operator): Promise<number> {
  const [ours, theirs] = [kept[0] as Checkpoint, await peer.checkpoint()];
  for (const field of ["chainId", "formatVersion"] as const) {
    if (ours[field] !== theirs[field])
      throw new FatalError(`cannot compare with ${peer.name}: its ${field} is not ours, ${ours[field]}`);
  }
  const { segmentBlocks } = ours;
  if (segmentBlocks !== theirs.segmentBlocks)
    throw new FatalError(
      `cannot compare with ${peer.name}: ${describeSizes(segmentBlocks, Number(theirs.segmentBlocks))}`,
    );
  const height = Math.min(ours.height, theirs.height);
  const agreesOn = async (segments: number): Promise<boolean> =>
    (await peer.get("merklized-state/segment-path", { segment: 0, height: segments * segmentBlocks })).segmentsRoot ===
    tree.root(segments);

  let [same, differing] = [0, height / segmentBlocks];
  if (!(await agreesOn(differing))) {
    // A root covers all segments before it, so the first that differs can be found by halving.
    while (differing - same > 1) {
      const middle = Math.floor((same + differing) / 2);
      if (await agreesOn(middle)) same = middle;
      else differing = middle;
    }
    const [first, last] = [same * segmentBlocks + 1, differing * segmentBlocks];
    throw new FatalError(
      `segment ${same} (blocks ${first}-${last}) is the first that differs from ${peer.name}; \`audit --from ${first} --to ${last}\` compares it with a node`,
    );
  }
  // The one that is ahead may have pruned its account tree of that height.
  const [own, other] = [
    kept.find((checkpoint) => checkpoint.height === height),
    await peer.checkpoint(height).catch(() => undefined),
  ];
  if (own && other && own.accountsRoot !== other.accountsRoot) {
    throw new FatalError(`the segments agree with ${peer.name} up to block ${height}, but the account trees differ`);
  }
  return height;
}

/** Returns the height at which the books agree, or why they were not compared. Fails if they differ. */
export async function compareBooks(kept: readonly Books[], peer: Operator): Promise<number | string> {
  if (!kept[0]) return "none are signed here";
  const absent = (error: { code?: number }): undefined => {
    if (error.code !== 404) throw error;
  };
  const newest = await peer.books().catch(absent);
  if (!newest) return "the peer signs none";
  const height = Math.min(kept[0].height, newest.height);
  const ours = kept.find((books) => books.height === height);
  const theirs = height === newest.height ? newest : await peer.books(height).catch(absent);
  if (!ours || !theirs) return "the two keep no books of the same height";
  const reason = whyIncomparable(ours, theirs);
  if (reason) return reason;
  const difference = whatDiffers(ours, theirs);
  if (difference) throw new FatalError(`the events agree with ${peer.name}, but at block ${height} ${difference}`);
  return height;
}
