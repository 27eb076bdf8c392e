import { topLevels } from "../../proofs/account-tree.ts";
import type { Series } from "../../proofs/archive.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { SegmentTree } from "../../proofs/segment-tree.ts";
import type { Queryable } from "../../store/connection.ts";
import { growTree } from "../../store/seal/checkpoints.ts";

const CACHED_TOPS = 8;

/** The parts of the trees that are dear to compute. Each is checked against a signed root before it is used. */
export class TreeCache {
  private readonly trees = { events: new SegmentTree(nativeHash), facts: new SegmentTree(nativeHash) };
  private readonly tops = new Map<string, (readonly string[])[]>();

  async segments(sql: Queryable, series: Series, size: number, root: string): Promise<SegmentTree> {
    for (const tree of [this.trees[series], new SegmentTree(nativeHash)]) {
      await growTree(sql, tree, size, series);
      if (tree.size < size || tree.root(size) !== root) continue;
      this.trees[series] = tree;
      return tree;
    }
    throw new Error("the stored segments do not match the checkpoint");
  }

  async top(root: string, readBuckets: () => Promise<string[] | undefined>): Promise<(readonly string[])[]> {
    const { tops } = this;
    const top = tops.get(root) ?? topLevels((await readBuckets()) ?? [], nativeHash);
    if (top[0]?.[0] !== root) throw new Error("the stored account tree does not match the checkpoint");
    tops.delete(root);
    if (tops.set(root, top).size > CACHED_TOPS) tops.delete(tops.keys().next().value as string);
    return top;
  }
}
