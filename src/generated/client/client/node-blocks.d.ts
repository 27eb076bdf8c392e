import type { AppliedOperation } from "../events/event.js";
import { type CheckedReply } from "../node/checks/reply.js";
import { type Call } from "./rpc.js";
/** Equal for two copies of an operation. A virtual one's transaction id may be left over from any transaction. */
export declare function identityOf(applied: AppliedOperation): string;
/** As `get_ops_in_block` orders them. That differs from an account's history once the 16 bits of `virtual_op` wrap. */
export declare function inBlockOrder(operations: readonly AppliedOperation[]): AppliedOperation[];
/** The last block up to this one that the node's history plugin has. It may be behind the node itself. */
export declare function newestFiled(call: Call, irreversible: number): Promise<CheckedReply>;
/** A block's operations, each as often as it happened, however often the node has filed it. */
export declare function trueOperations(call: Call, number: number): Promise<AppliedOperation[]>;
