import { BUCKET_BITS, BUCKETS, bucketOf, bucketRoot, type Leaf, leafOf, nodeHash } from "../../proofs/account-tree.ts";
import { ZERO_HASH } from "../../proofs/hash.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { readBucketRoots } from "../../store/seal/checkpoints.ts";
import { type NamedState, readBuckets } from "../../store/seal/states.ts";
import type { Session } from "../../store/session.ts";

const BUCKETS_PER_READ = 16;
const MAX_CACHED_BYTES = 100e6;
const LEAVES_PER_COLLECTION = 50_000;
// A leaf is cached as its key and its state's hash.
const LEAF_BYTES = 64;

/** The sixteenth of a bucket whose keys share their next hex digit. A change hashes only its own part again. */
interface Part {
  /** As Latin-1, a quarter of what objects would take. */
  leaves: string;
  root: string;
}

const EMPTY: Part = { leaves: "", root: ZERO_HASH };

/** Follows the account tree from one sealed height to the next, hashing only what changes. */
export class Buckets {
  private readonly cache = new Map<number, Part[]>();
  private cachedBytes = 0;
  private hashedLeaves = 0;
  /** The height that the cached leaves are of. */
  private height = 0;

  constructor(private readonly session: Session) {}

  /** The buckets' roots once these changes are made to the tree at `height`, which brings it to `next`. */
  async rootsAfter(height: number, next: number, changes: readonly NamedState[]): Promise<string[]> {
    if (this.height !== height) {
      this.cache.clear();
      this.cachedBytes = 0;
    }
    this.height = next;
    const changed = byBucket(changes);
    const before = await this.session.run((sql) => readBucketRoots(sql, height));
    const roots = before ?? new Array<string>(BUCKETS).fill(ZERO_HASH);
    const stale = before ? [...changed.keys()] : [...roots.keys()];
    for (let start = 0; start < stale.length; start += BUCKETS_PER_READ) {
      const some = stale.slice(start, start + BUCKETS_PER_READ);
      const missing = some.filter((bucket) => !this.cache.has(bucket));
      const stored = byBucket(missing.length ? await this.session.run((sql) => readBuckets(sql, missing, height)) : []);
      for (const bucket of some) {
        const parts = this.cache.get(bucket) ?? new Array<Part>(16).fill(EMPTY);
        if (this.cache.delete(bucket)) this.cachedBytes -= bytesOf(parts);
        this.hashedLeaves += put(parts, [...(stored.get(bucket) ?? []), ...(changed.get(bucket) ?? [])]);
        roots[bucket] = rootOf(parts);
        if (this.cachedBytes + bytesOf(parts) > MAX_CACHED_BYTES) continue;
        this.cache.set(bucket, parts);
        this.cachedBytes += bytesOf(parts);
      }
      if (this.hashedLeaves < LEAVES_PER_COLLECTION) continue;
      // Left to itself, the runtime lets garbage grow to several times the cache.
      Bun.gc(true);
      this.hashedLeaves = 0;
    }
    return roots;
  }
}

function byBucket(states: readonly NamedState[]): Map<number, Leaf[]> {
  const leaves = states.map(([account, state]) => leafOf(account, state, nativeHash));
  return Map.groupBy(leaves, ({ key }) => bucketOf(key));
}

function bytesOf(parts: readonly Part[]): number {
  return parts.reduce((bytes, { leaves }) => bytes + leaves.length, 0);
}

/** Of two leaves with one key, the later counts. Returns how many leaves were hashed. */
function put(parts: Part[], added: readonly Leaf[]): number {
  let hashed = 0;
  for (const [digit, group] of Map.groupBy(added, ({ key }) => Number.parseInt(key.charAt(BUCKET_BITS / 4), 16))) {
    const hex = Buffer.from((parts[digit] as Part).leaves, "latin1").toString("hex");
    const old = (hex.match(/.{128}/g) ?? []).map((leaf) => ({ key: leaf.slice(0, 64), stateHash: leaf.slice(64) }));
    const leaves = [...new Map([...old, ...group].map((leaf) => [leaf.key, leaf])).values()];
    hashed += leaves.length;
    parts[digit] = {
      leaves: Buffer.from(leaves.map(({ key, stateHash }) => key + stateHash).join(""), "hex").toString("latin1"),
      root: bucketRoot(leaves, nativeHash, BUCKET_BITS + 4),
    };
  }
  return hashed;
}

function rootOf(parts: readonly Part[]): string {
  if (parts.length === 1 || bytesOf(parts) <= LEAF_BYTES) return (parts.find((part) => part !== EMPTY) ?? EMPTY).root;
  return nodeHash(rootOf(parts.slice(0, parts.length / 2)), rootOf(parts.slice(parts.length / 2)), nativeHash);
}
