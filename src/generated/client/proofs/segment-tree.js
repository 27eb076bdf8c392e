// The append-only Merkle tree of RFC 9162, over the segments' digests.
import { hexToBytes } from "@noble/hashes/utils.js";
import { ProofError } from "./hash.js";
/** Gives the root and the proofs of the tree as it was at any size. */
export class SegmentTree {
    digests = [];
    /** Level n holds the roots of the complete subtrees of 2^n leaves. */
    levels = [];
    hash;
    constructor(hash) {
        this.hash = hash;
    }
    get size() {
        return this.digests.length;
    }
    append(digest) {
        this.digests.push(digest);
        let node = leafHash(digest, this.hash);
        for (let height = 0;; height++) {
            const level = this.levels[height] ?? [];
            this.levels[height] = level;
            if (level.push(node) % 2 === 1)
                return;
            node = nodeHash(level[level.length - 2], node, this.hash);
        }
    }
    root(size) {
        return this.subtree(0, size);
    }
    inclusion(index, size) {
        const path = [];
        for (const { sibling } of descend(index, size))
            path.unshift(this.subtree(...sibling));
        return path;
    }
    consistency(older, size) {
        const { steps, shared } = descendToEdge(older, size);
        const path = steps.map(({ sibling }) => this.subtree(...sibling)).reverse();
        return shared[0] === 0 ? path : [this.subtree(...shared), ...path];
    }
    subtree(start, end) {
        const height = Math.log2(end - start);
        if (Number.isInteger(height))
            return this.levels[height]?.[start / (end - start)];
        const middle = start + leftSize(end - start);
        return nodeHash(this.subtree(start, middle), this.subtree(middle, end), this.hash);
    }
}
export function verifyInclusion(digest, index, size, path, root, hash) {
    const steps = descend(index, size).reverse();
    const climb = (node, { fromRight }, at) => join(node, path[at], fromRight, hash);
    if (index >= size || path.length !== steps.length || steps.reduce(climb, leafHash(digest, hash)) !== root) {
        throw new ProofError(`segment ${index} is not the one that was signed`);
    }
}
export function isConsistent(older, newer, proof, hash) {
    if (older.size < 1 || older.size > newer.size)
        return false;
    const { steps, shared } = descendToEdge(older.size, newer.size);
    // Where the shared subtree is the whole older tree, the proof leaves it out.
    const [start, ...path] = shared[0] === 0 ? [older.root, ...proof] : proof;
    if (start === undefined || path.length !== steps.length)
        return false;
    let [oldRoot, newRoot] = [start, start];
    for (const [at, { fromRight }] of steps.reverse().entries()) {
        newRoot = join(newRoot, path[at], fromRight, hash);
        if (fromRight)
            oldRoot = join(oldRoot, path[at], true, hash);
    }
    return oldRoot === older.root && newRoot === newer.root;
}
/** The way from the root to a leaf. */
function descend(index, size) {
    const steps = [];
    for (let [start, end] = [0, size]; end - start > 1; [start, end] = steps[steps.length - 1].own) {
        const middle = start + leftSize(end - start);
        const [left, right] = [
            [start, middle],
            [middle, end],
        ];
        steps.push(index >= middle
            ? { own: right, sibling: left, fromRight: true }
            : { own: left, sibling: right, fromRight: false });
    }
    return steps;
}
/** The way down to the largest subtree that ends where the older tree does. */
function descendToEdge(older, size) {
    if (older === size)
        return { steps: [], shared: [0, size] };
    const all = descend(older - 1, size);
    const steps = all.slice(0, all.findIndex(({ own }) => own[1] === older) + 1);
    return { steps, shared: steps[steps.length - 1].own };
}
/** The largest power of two below the count. */
function leftSize(count) {
    return 2 ** (31 - Math.clz32(count - 1));
}
function join(node, sibling, fromRight, hash) {
    return fromRight ? nodeHash(sibling, node, hash) : nodeHash(node, sibling, hash);
}
function leafHash(digest, hash) {
    return hash(hexToBytes(`00${digest}`));
}
function nodeHash(left, right, hash) {
    return hash(hexToBytes(`01${left}${right}`));
}
