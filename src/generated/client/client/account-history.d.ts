import type { AppliedOperation } from "../events/event.js";
import { type Call } from "./rpc.js";
/** An account's operations in one block, in the node's order, with the number of the first. */
export interface BlockEntries {
    block: number;
    operations: AppliedOperation[];
    entry: number;
}
/** One account's `get_account_history`, read backwards. */
export declare class AccountHistory {
    private readonly call;
    private readonly account;
    private batch;
    constructor(call: Call, account: string);
    /**
     * The blocks from this entry down, each once. After a restart a node files its last blocks a second time, so that
     * block numbers rise again on the way down; those have been seen. Fails at the end of a history that is pruned after `since`.
     * `startsHighEnough` judges the first reply.
     */
    blocks(start: number, startsHighEnough: (top: AppliedOperation[]) => boolean, since: number): AsyncGenerator<BlockEntries>;
    /** An entry to start from, near the lowest whose block is still `tooNew`; -1 for the newest. */
    seek(tooNew: (operation: AppliedOperation) => boolean, guess?: number): Promise<number>;
    /** Each reply must repeat the end of the one before, since nodes behind one URL may number their entries differently. */
    private entries;
    private numberBelow;
    private readUntil;
    private read;
    private entryAt;
    private request;
    private startsAtBeginning;
}
