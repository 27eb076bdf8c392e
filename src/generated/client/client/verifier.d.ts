import type { Totals } from "../contract/answers.js";
import type { WalletEvent } from "../events/event.js";
import { type Checkpoint } from "../proofs/checkpoint.js";
import { ProofError } from "../proofs/hash.js";
import { type Agreement, type Trust } from "./agreement.js";
import { type Transport } from "./rpc.js";
export interface VerifierOptions extends Trust, Partial<Transport> {
    /** One for each operator. */
    urls: readonly string[];
    /** A checkpoint from an earlier run. One that does not extend it is refused. */
    lastSeen?: Checkpoint;
}
/** Sealed history is no longer what it was at a checkpoint seen before: repaired, or rewritten. */
export declare class HistoryChangedError extends ProofError {
}
export interface VerifiedAccount extends Agreement {
    account: string;
    /** Up to the checkpoint, as `totals` is. */
    event_count: number;
    totals: Totals;
    /** The events up to the checkpoint, newest first. A page is checked before it is given. */
    provedPages(): AsyncGenerator<WalletEvent[]>;
    /** All events, newest first. Those after the checkpoint are only an operator's word. */
    events(): AsyncGenerator<WalletEvent & {
        verified: boolean;
    }>;
}
/** Checks what operators say against checkpoints signed by keys that the caller trusts. A lie throws a ProofError. */
export declare class HistoryVerifier {
    /** Keep it, and pass it in the next time. */
    lastSeen: Checkpoint | undefined;
    private operators;
    private readonly trust;
    constructor(options: VerifierOptions);
    checkpoint(): Promise<Agreement>;
    account(name: string): Promise<VerifiedAccount>;
    /** Each page must hash up to what the one after it started from, and the chain must run back to its start. */
    private provedPages;
    /** Nothing proves these, so they are only kept in order and within blocks that can exist by now. */
    private eventsAfter;
    private requireExtension;
    /** The first answer that checks out; anyone may supply it, and one who fails is asked last from then on. If none does, a false one is reported before an outage. */
    private fromAny;
}
