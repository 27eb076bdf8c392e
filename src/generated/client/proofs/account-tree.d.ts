import { type AccountState } from "./account-state.js";
import { type Hash } from "./hash.js";
export declare const BUCKET_BITS = 12;
export declare const BUCKETS: number;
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
export declare function keyOf(account: string, hash: Hash): string;
export declare function bucketOf(key: string): number;
export declare function leafOf(account: string, state: AccountState, hash: Hash): Leaf;
export declare function bucketRoot(leaves: readonly Leaf[], hash: Hash, depth?: number): string;
/** The levels above the buckets, from the root down to the buckets' own roots. */
export declare function topLevels(bucketRoots: readonly string[], hash: Hash): (readonly string[])[];
/** `bucket` is all leaves of the key's bucket. */
export declare function proveKey(key: string, bucket: readonly Leaf[], top: readonly (readonly string[])[], hash: Hash): Omit<AccountProof, "state">;
export declare function verifyAccount(account: string, { state, path, other }: AccountProof, root: string, hash: Hash): void;
