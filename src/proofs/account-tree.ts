// A binary trie over the hashes of names. The top levels are always there; below them a lone leaf stands for its subtree.
import { type AccountState, stateHash } from "./account-state.ts";
import { type Hash, ProofError, requireHash, ZERO_HASH } from "./hash.ts";

export const BUCKET_BITS = 12;
export const BUCKETS: number = 2 ** BUCKET_BITS;

export interface Leaf {
  key: string;
  stateHash: string;
}

export interface AccountProof {
  /** Undefined for an account without events. */
  state: AccountState | undefined;
  /** Siblings, from the root down. */
  path: string[];
  /** For an absent account: the leaf that its path ends at, unless that place is empty. */
  other: Leaf | undefined;
}

export function keyOf(account: string, hash: Hash): string {
  return hash(`account:${account}`);
}

export function bucketOf(key: string): number {
  return Number.parseInt(key.slice(0, BUCKET_BITS / 4), 16);
}

export function leafOf(account: string, state: AccountState, hash: Hash): Leaf {
  return { key: keyOf(account, hash), stateHash: stateHash(state, hash) };
}

export function bucketRoot(leaves: readonly Leaf[], hash: Hash, depth: number = BUCKET_BITS): string {
  if (leaves.length <= 1) return leafHash(leaves[0], hash);
  const [left, right] = split(leaves, depth);
  return nodeHash(bucketRoot(left, hash, depth + 1), bucketRoot(right, hash, depth + 1), hash);
}

/** The levels above the buckets, from the root down to the buckets' own roots. */
export function topLevels(bucketRoots: readonly string[], hash: Hash): (readonly string[])[] {
  const levels = [bucketRoots];
  for (let below = bucketRoots; below.length > 1; levels.unshift(below)) {
    const level = below;
    below = Array.from({ length: level.length / 2 }, (_, index) =>
      nodeHash(level[2 * index] as string, level[2 * index + 1] as string, hash),
    );
  }
  return levels;
}

export function rootAbove(bucketRoots: readonly string[], hash: Hash): string {
  return topLevels(bucketRoots, hash)[0]?.[0] as string;
}

/** `bucket` is all leaves of the key's bucket. */
export function proveKey(
  key: string,
  bucket: readonly Leaf[],
  top: readonly (readonly string[])[],
  hash: Hash,
): Omit<AccountProof, "state"> {
  const path = top.slice(1).map((level, index) => level[(bucketOf(key) >> (BUCKET_BITS - 1 - index)) ^ 1] as string);
  let leaves = bucket;
  while (leaves.length > 1) {
    const [left, right] = split(leaves, path.length);
    const goesRight = bitOf(key, path.length) === 1;
    path.push(bucketRoot(goesRight ? left : right, hash, path.length + 1));
    leaves = goesRight ? right : left;
  }
  return { path, other: leaves[0]?.key === key ? undefined : leaves[0] };
}

export function verifyAccount(account: string, { state, ...proof }: AccountProof, root: string, hash: Hash): void {
  verifyLeaf(account, state && stateHash(state, hash), proof, root, hash);
}

/** Without a `stateHash`, that the account is absent. */
export function verifyLeaf(
  account: string,
  stateHash: string | undefined,
  { path, other }: Omit<AccountProof, "state">,
  root: string,
  hash: Hash,
): void {
  const key = keyOf(account, hash);
  if (other && (stateHash || requireHash(other.key) === key))
    throw new ProofError(`the proof for ${account} contradicts itself`);
  let node = leafHash(stateHash ? { key, stateHash } : other, hash);
  for (let depth = path.length - 1; depth >= 0; depth--) {
    const sibling = path[depth] as string;
    node = bitOf(key, depth) === 1 ? nodeHash(sibling, node, hash) : nodeHash(node, sibling, hash);
  }
  if (node !== root) throw new ProofError(`the state given for ${account} is not the one that was signed`);
}

function leafHash(leaf: Leaf | undefined, hash: Hash): string {
  return leaf ? hash(`leaf:${leaf.key}:${leaf.stateHash}`) : ZERO_HASH;
}

export function nodeHash(left: string, right: string, hash: Hash): string {
  return hash(`node:${left}:${right}`);
}

function bitOf(key: string, depth: number): number {
  return (Number.parseInt(key.charAt(depth >> 2), 16) >> (3 - (depth & 3))) & 1;
}

function split(leaves: readonly Leaf[], depth: number): [Leaf[], Leaf[]] {
  const sides: [Leaf[], Leaf[]] = [[], []];
  for (const leaf of leaves) sides[bitOf(leaf.key, depth) as 0 | 1].push(leaf);
  return sides;
}
