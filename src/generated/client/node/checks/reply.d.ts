import { type AppliedOperation } from "../../events/event.js";
export interface CheckedReply {
    number: number;
    time: number;
    operations: AppliedOperation[];
    /** Virtual operations come twice, so the signed ones cannot be taken at their word. */
    doubled: boolean;
    /** The transactions are not numbered 0, 1, 2 and so on, so the node may have left one out. */
    skipsTransaction: boolean;
}
/** Checks that a `get_ops_in_block` result is the block asked for, and that the node really has it. */
export declare function checkReply(number: number, result: unknown): CheckedReply;
export declare function virtualKey(applied: AppliedOperation): string;
/** How many times the reply holds its block. A real block pays its producer once. */
export declare function copiesIn(operations: readonly AppliedOperation[]): number;
/** The numbers have 16 bits and wrap, so in a block that gets anywhere near that, honest operations can share one. */
export declare function mayWrap(operations: readonly AppliedOperation[]): boolean;
