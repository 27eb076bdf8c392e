import { BUCKETS, bucketOf, bucketRoot, type Leaf, leafOf } from "../../proofs/account-tree.ts";
import { ZERO_HASH } from "../../proofs/hash.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { readBucketRoots } from "../../store/seal/checkpoints.ts";
import { type NamedState, readBuckets } from "../../store/seal/states.ts";
import type { Session } from "../../store/session.ts";

const BUCKETS_PER_READ = 256;
const MAX_CACHED_LEAVES = 200_000;

/** Follows the account tree from one sealed height to the next, hashing only the buckets that change. */
export class Buckets {
  private readonly leaves = new Map<number, Map<string, Leaf>>();
  private cached = 0;
  /** The height that the cached leaves are of. */
  private height = 0;

  constructor(private readonly session: Session) {}

  /** The buckets' roots once these changes are made to the tree at `height`, which brings it to `next`. */
  async rootsAfter(height: number, next: number, changes: readonly NamedState[]): Promise<string[]> {
    if (this.height !== height) this.forget();
    this.height = next;
    const changed = Map.groupBy(
      changes.map(([account, state]) => leafOf(account, state, nativeHash)),
      ({ key }) => bucketOf(key),
    );
    const before = await this.session.run((sql) => readBucketRoots(sql, height));
    const roots = before ?? new Array<string>(BUCKETS).fill(ZERO_HASH);
    const stale = before ? [...changed.keys()] : [...roots.keys()];
    for (let start = 0; start < stale.length; start += BUCKETS_PER_READ) {
      const some = stale.slice(start, start + BUCKETS_PER_READ);
      await this.load(some, height);
      for (const bucket of some) {
        const leaves = this.leaves.get(bucket) as Map<string, Leaf>;
        for (const leaf of changed.get(bucket) ?? []) leaves.set(leaf.key, leaf);
        roots[bucket] = bucketRoot([...leaves.values()], nativeHash);
      }
    }
    return roots;
  }

  private forget(): void {
    this.leaves.clear();
    this.cached = 0;
  }

  private async load(buckets: number[], height: number): Promise<void> {
    if (this.cached > MAX_CACHED_LEAVES) this.forget();
    const missing = buckets.filter((bucket) => !this.leaves.has(bucket));
    if (missing.length === 0) return;
    for (const bucket of missing) this.leaves.set(bucket, new Map());
    for (const [account, state] of await this.session.run((sql) => readBuckets(sql, missing, height))) {
      const leaf = leafOf(account, state, nativeHash);
      this.leaves.get(bucketOf(leaf.key))?.set(leaf.key, leaf);
      this.cached++;
    }
  }
}
