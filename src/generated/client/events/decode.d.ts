import { type AppliedOperation, type IndexedEvent } from "./event.js";
import { type Layout } from "./operations.js";
/** Names the field but never quotes its value, which could be a memo. */
export declare class DecodeError extends Error {
    constructor(applied: AppliedOperation, field: string, expected: string);
}
export declare function isAccountName(name: string): boolean;
/** The events of one block's operations, which must be in the node's order. */
export declare function decodeOperations(operations: readonly AppliedOperation[]): IndexedEvent[];
/** The fields of an operation that its events hold. */
export declare function fieldsOf(layout: Layout): ReadonlySet<string>;
