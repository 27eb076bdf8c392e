import { isSigned } from "../../events/event.js";
import { OperationSequence } from "../../events/sequence.js";
import { parseNodeTime } from "../../events/time.js";
import { NodeError } from "../rpc/fault.js";
/** Checks that a `get_ops_in_block` result is the block asked for, and that the node really has it. */
export function checkReply(number, result) {
    if (result instanceof NodeError)
        throw result;
    if (!Array.isArray(result))
        throw new NodeError("bad-reply", `sent no list of operations for block ${number}`);
    const operations = result;
    let time;
    const sequence = new OperationSequence();
    for (const applied of operations) {
        if (!isWellFormed(applied))
            throw new NodeError("bad-reply", `sent a malformed operation in block ${number}`);
        if (applied.block !== number) {
            throw new NodeError("bad-reply", `sent block ${Number(applied.block)} when asked for block ${number}`);
        }
        sequence.next(applied.trx_in_block, applied.virtual_op);
        if (applied.op[0] === "producer_reward")
            time = parseNodeTime(applied.timestamp);
    }
    if (time === undefined)
        throw unavailable(number, operations.length === 0);
    const doubled = sequence.repeatsNumber && isDoubled(operations);
    return { number, time, operations, doubled, skipsTransaction: sequence.skipsTransaction };
}
export function virtualKey(applied) {
    return `${applied.trx_in_block}/${applied.virtual_op}`;
}
/** How many times the reply holds its block. A real block pays its producer once. */
export function copiesIn(operations) {
    return operations.filter(({ op }) => op[0] === "producer_reward").length;
}
/** The numbers have 16 bits and wrap, so in a block that gets anywhere near that, honest operations can share one. */
export function mayWrap(operations) {
    return operations.some((applied) => applied.virtual_op >= 2 ** 15);
}
function isDoubled(operations) {
    if (copiesIn(operations) > 1)
        return true;
    const keys = operations.filter((applied) => !isSigned(applied)).map(virtualKey);
    return new Set(keys).size < keys.length && !mayWrap(operations);
}
function isWellFormed(applied) {
    return (Array.isArray(applied?.op) &&
        typeof applied.op[0] === "string" &&
        Number.isInteger(applied.virtual_op) &&
        Number.isInteger(applied.trx_in_block));
}
// Every real block pays its producer, so a reply without that is never an empty block.
function unavailable(block, empty) {
    const cause = empty
        ? "the reply is empty: its account history plugin is behind, pruned, off, or was never replayed"
        : "the reply has no producer_reward: it is incomplete, or the node has an operation whitelist";
    return new NodeError("unavailable", `does not have block ${block} (${cause})`, { block });
}
