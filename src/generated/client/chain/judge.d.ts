import type { AppliedOperation, Operation } from "../events/event.js";
import { type CheckedReply } from "./reply.js";
/** The operations of each transaction, from `get_block`, which no history plugin can double or filter. */
export type Transactions = Operation[][];
/** Undefined when the node does not serve the block. */
export declare function transactionsOf(number: number, result: unknown): Transactions | undefined;
/** A block's id starts with its number. */
export declare function heightOf(blockId: unknown): number | undefined;
/** The true block behind a doubled reply: each virtual operation once, and the signed ones as `get_block` has them. */
export declare function undouble({ number, operations }: Pick<CheckedReply, "number" | "operations">, transactions: Transactions): AppliedOperation[];
/** Throws unless the reply holds exactly the signed wallet operations that `get_block` does. */
export declare function checkSigned({ number, operations }: CheckedReply, transactions: Transactions): void;
