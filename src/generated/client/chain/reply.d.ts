import type { AppliedOperation } from "../events/event.js";
export interface CheckedReply {
    number: number;
    time: number;
    operations: AppliedOperation[];
    /** A numbered virtual operation comes twice, so the signed ones cannot be taken at their word. */
    doubled: boolean;
    /** The transactions are not numbered 0, 1, 2 and so on, so the node may have left one out. */
    skipsTransaction: boolean;
}
/** Checks that a `get_ops_in_block` result is the block asked for, and that the node really has it. */
export declare function checkReply(number: number, result: unknown): CheckedReply;
export declare function virtualKey(applied: AppliedOperation): string;
