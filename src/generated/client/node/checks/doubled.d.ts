import { type AppliedOperation, type Operation } from "../../events/event.js";
import { type CheckedReply } from "./reply.js";
/** The operations of each transaction, from `get_block`, which no history plugin can double or filter. */
export type Transactions = Operation[][];
/** Undefined when the node does not serve the block. */
export declare function transactionsOf(number: number, result: unknown): Transactions | undefined;
/** A block's id starts with its number. */
export declare function heightOf(blockId: unknown): number | undefined;
/** The true block behind a doubled reply. `transactions` settles the signed operations where the reply alone cannot. */
export declare function undouble({ number, operations }: Pick<CheckedReply, "number" | "operations">, transactions: Transactions | undefined): AppliedOperation[];
