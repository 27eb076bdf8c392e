import { isOpType } from "../events/operations.js";
import { NodeError } from "./fault.js";
import { virtualKey } from "./reply.js";
/** Undefined when the node does not serve the block. */
export function transactionsOf(number, result) {
    if (result === null || (result instanceof NodeError && result.fault.kind === "unsupported"))
        return undefined;
    if (result instanceof NodeError)
        throw result;
    const { transactions, block_id } = result;
    const lists = Array.isArray(transactions) ? transactions.map((transaction) => transaction?.operations) : undefined;
    if (!lists?.every((list) => Array.isArray(list) && list.every(Array.isArray)) || heightOf(block_id) !== number) {
        throw new NodeError("bad-reply", `sent a wrong or malformed get_block reply for block ${number}`);
    }
    return lists;
}
/** A block's id starts with its number. */
export function heightOf(blockId) {
    if (typeof blockId !== "string" || !/^[0-9a-f]{40}$/.test(blockId))
        return undefined;
    return Number.parseInt(blockId.slice(0, 8), 16);
}
/** The true block behind a doubled reply: each virtual operation once, and the signed ones as `get_block` has them. */
export function undouble({ number, operations }, transactions) {
    const seen = new Map();
    return operations.flatMap((applied) => {
        const key = virtualKey(applied);
        const earlier = seen.get(key);
        seen.set(key, applied);
        if (applied.virtual_op === 0) {
            const signed = transactions[applied.trx_in_block];
            if (!signed)
                throw new NodeError("bad-reply", `sent a transaction that block ${number} does not hold`);
            return earlier ? [] : signed.map((op) => ({ ...applied, op }));
        }
        if (earlier && substanceOf(earlier) !== substanceOf(applied)) {
            throw new NodeError("bad-reply", `gave one number to two virtual operations of block ${number}`);
        }
        return earlier ? [] : [applied];
    });
}
// A virtual operation's transaction id may be left over from any transaction.
function substanceOf({ op: [type, body] }) {
    return JSON.stringify([type, { ...body, trx_id: undefined }]);
}
/** Throws unless the reply holds exactly the signed wallet operations that `get_block` does. */
export function checkSigned({ number, operations }, transactions) {
    const expected = transactions.flatMap((list, index) => list.filter(([type]) => isOpType(type)).map(([type]) => `${index}/${type}`));
    const reported = operations
        .filter((applied) => applied.virtual_op === 0 && isOpType(applied.op[0]))
        .map((applied) => `${applied.trx_in_block}/${applied.op[0]}`);
    if (reported.join() === expected.join())
        return;
    throw new NodeError("filtering", `reports ${reported.length} signed wallet operations in block ${number} that differ from the ${expected.length} ` +
        "in get_block: it filters or misfiles its history, and is not used until it gives that block whole", { block: number });
}
