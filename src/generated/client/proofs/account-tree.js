// A binary trie over the hashes of names. The top levels are always there; below them a lone leaf stands for its subtree.
import { stateHash } from "./account-state.js";
import { ProofError, requireHash, ZERO_HASH } from "./hash.js";
export const BUCKET_BITS = 12;
export const BUCKETS = 2 ** BUCKET_BITS;
export function keyOf(account, hash) {
    return hash(`account:${account}`);
}
export function bucketOf(key) {
    return Number.parseInt(key.slice(0, BUCKET_BITS / 4), 16);
}
export function leafOf(account, state, hash) {
    return { key: keyOf(account, hash), stateHash: stateHash(state, hash) };
}
export function bucketRoot(leaves, hash, depth = BUCKET_BITS) {
    if (leaves.length <= 1)
        return leafHash(leaves[0], hash);
    const [left, right] = split(leaves, depth);
    return nodeHash(bucketRoot(left, hash, depth + 1), bucketRoot(right, hash, depth + 1), hash);
}
/** The levels above the buckets, from the root down to the buckets' own roots. */
export function topLevels(bucketRoots, hash) {
    const levels = [bucketRoots];
    for (let below = bucketRoots; below.length > 1; levels.unshift(below)) {
        const level = below;
        below = Array.from({ length: level.length / 2 }, (_, index) => nodeHash(level[2 * index], level[2 * index + 1], hash));
    }
    return levels;
}
/** `bucket` is all leaves of the key's bucket. */
export function proveKey(key, bucket, top, hash) {
    const path = top.slice(1).map((level, index) => level[(bucketOf(key) >> (BUCKET_BITS - 1 - index)) ^ 1]);
    let leaves = bucket;
    while (leaves.length > 1) {
        const [left, right] = split(leaves, path.length);
        const goesRight = bitOf(key, path.length) === 1;
        path.push(bucketRoot(goesRight ? left : right, hash, path.length + 1));
        leaves = goesRight ? right : left;
    }
    return { path, other: leaves[0]?.key === key ? undefined : leaves[0] };
}
export function verifyAccount(account, { state, path, other }, root, hash) {
    const key = keyOf(account, hash);
    if (other && (state || requireHash(other.key) === key))
        throw new ProofError(`the proof for ${account} contradicts itself`);
    let node = leafHash(state ? leafOf(account, state, hash) : other, hash);
    for (let depth = path.length - 1; depth >= 0; depth--) {
        const sibling = path[depth];
        node = bitOf(key, depth) === 1 ? nodeHash(sibling, node, hash) : nodeHash(node, sibling, hash);
    }
    if (node !== root)
        throw new ProofError(`the state given for ${account} is not the one that was signed`);
}
function leafHash(leaf, hash) {
    return leaf ? hash(`leaf:${leaf.key}:${leaf.stateHash}`) : ZERO_HASH;
}
function nodeHash(left, right, hash) {
    return hash(`node:${left}:${right}`);
}
function bitOf(key, depth) {
    return (Number.parseInt(key.charAt(depth >> 2), 16) >> (3 - (depth & 3))) & 1;
}
function split(leaves, depth) {
    const sides = [[], []];
    for (const leaf of leaves)
        sides[bitOf(leaf.key, depth)].push(leaf);
    return sides;
}
