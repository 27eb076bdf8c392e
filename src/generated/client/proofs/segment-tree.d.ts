import { type Hash } from "./hash.js";
/** Gives the root and the proofs of the tree as it was at any size. */
export declare class SegmentTree {
    readonly digests: string[];
    /** Level n holds the roots of the complete subtrees of 2^n leaves. */
    private readonly levels;
    private readonly hash;
    constructor(hash: Hash);
    get size(): number;
    append(digest: string): void;
    root(size: number): string;
    inclusion(index: number, size: number): string[];
    consistency(older: number, size: number): string[];
    private subtree;
}
export declare function verifyInclusion(digest: string, index: number, size: number, path: readonly string[], root: string, hash: Hash): void;
export declare function isConsistent(older: {
    size: number;
    root: string;
}, newer: {
    size: number;
    root: string;
}, proof: readonly string[], hash: Hash): boolean;
