import { type Checkpoint } from "../proofs/checkpoint.js";
import type { Operator } from "./operator.js";
export interface Trust {
    /** Ed25519 public keys in hex, as a checkpoint's `publicKey` gives them. */
    trustedKeys: readonly string[];
    /** How many of them must have signed the same checkpoint. 1 by default. */
    threshold?: number;
    /** Without it, whichever chain the trusted keys have signed. */
    chainId?: string;
}
export interface Agreement {
    checkpoint: Checkpoint;
    /** The trusted keys that signed it. */
    signers: string[];
    /** Older than two segments: the operators have stopped, or are holding newer history back. */
    stale: boolean;
    /** Operators that did not count, and why. */
    notes: string[];
}
export declare function checkTrust({ trustedKeys, threshold, chainId, }: Trust): Required<Pick<Trust, "trustedKeys" | "threshold">> & Trust;
/** The newest checkpoint that enough trusted keys have signed. */
export declare function findAgreement(operators: readonly Operator[], trust: Trust): Promise<Agreement>;
