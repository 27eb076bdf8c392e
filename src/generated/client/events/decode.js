import { BLURT, parseAmount, VESTS } from "./amounts.js";
import { isSigned, MAX_INT32, TRANSACTION_ID } from "./event.js";
import { isOpType, OPERATIONS } from "./operations.js";
import { OperationSequence } from "./sequence.js";
import { parseNodeTime } from "./time.js";
/** Names the field but never quotes its value, which could be a memo. */
export class DecodeError extends Error {
    constructor(applied, field, expected) {
        super(`block ${applied.block}: cannot decode ${applied.op[0]}: field "${field}" is not ${expected}`);
    }
}
// Looser than the rule for new accounts: whatever name the chain accepted is a fact.
const ACCOUNT = /^[a-z0-9.-]{1,32}$/;
const MAX_UINT32 = 2 ** 32 - 1;
export function isAccountName(name) {
    return ACCOUNT.test(name);
}
/** The events of one block's operations, which must be in the node's order. */
export function decodeOperations(operations) {
    const events = [];
    const sequence = new OperationSequence();
    for (const applied of operations) {
        // Ignored operations count too.
        sequence.next(applied.trx_in_block, applied.virtual_op);
        const type = applied.op[0];
        if (isOpType(type))
            appendEvents(events, applied, type, sequence.opInTrx);
    }
    return events;
}
function appendEvents(events, applied, type, opInTrx) {
    const body = applied.op[1];
    if (typeof body !== "object" || body === null)
        throw new DecodeError(applied, "op", "an object");
    const rule = OPERATIONS[type];
    const layout = rule.variant?.when(body) ? rule.variant : rule;
    const [first, second] = layout.parties;
    const counterparty = second?.[0] ?? layout.counterparty;
    const signed = isSigned(applied);
    const event = {
        account: account(applied, first[0]),
        role: first[1],
        op_type: type,
        block_num: applied.block,
        block_seq: events.length,
        // A virtual operation's id is zeros, or left over from a rejected transaction.
        trx_id: signed ? transactionId(applied) : null,
        op_in_trx: signed ? opInTrx : 0,
        virtual_op: integer(applied, "virtual_op", applied.virtual_op, MAX_INT32),
        timestamp: timestamp(applied),
        amount: layout.amount ? amount(applied, layout.amount, BLURT) : null,
        symbol: layout.amount ? "BLURT" : null,
        vesting_amount: layout.vesting ? amount(applied, layout.vesting, VESTS) : null,
        vesting_symbol: layout.vesting ? "VESTS" : null,
        counterparty: counterparty ? account(applied, counterparty) : null,
        memo: layout.memo ? text(applied, layout.memo) : null,
        author: layout.post ? account(applied, layout.post[0]) : null,
        permlink: layout.post ? text(applied, layout.post[1]) : null,
        request_id: layout.requestId ? integer(applied, layout.requestId, body[layout.requestId], MAX_UINT32) : null,
        trx_in_block: signed ? integer(applied, "trx_in_block", applied.trx_in_block, MAX_INT32) : null,
        extra: extraFields(body, layout),
    };
    events.push(event);
    if (!second)
        return;
    events.push({
        ...event,
        account: event.counterparty,
        role: second[1],
        block_seq: events.length,
        counterparty: event.account,
        extra: null,
    });
}
const fieldsByLayout = new Map();
/** The fields of an operation that its events hold. */
export function fieldsOf(layout) {
    let known = fieldsByLayout.get(layout);
    if (!known) {
        const { parties, amount, vesting, counterparty, memo, post = [], requestId } = layout;
        const fields = [...parties.map(([field]) => field), amount, vesting, counterparty, memo, ...post, requestId];
        known = new Set(fields.filter((field) => field !== undefined));
        fieldsByLayout.set(layout, known);
    }
    return known;
}
function extraFields(body, layout) {
    const known = fieldsOf(layout);
    // Every known field is required, so an equal count means that there is no other.
    if (Object.keys(body).length === known.size)
        return null;
    return JSON.stringify(Object.fromEntries(Object.entries(body).filter(([field]) => !known.has(field))));
}
function account(applied, field) {
    const value = applied.op[1][field];
    if (typeof value === "string" && ACCOUNT.test(value))
        return value;
    throw new DecodeError(applied, field, "an account name");
}
function amount(applied, field, asset) {
    const decimal = parseAmount(applied.op[1][field], asset);
    if (decimal !== undefined)
        return decimal;
    throw new DecodeError(applied, field, `a ${asset.symbol} amount with ${asset.decimals} decimals`);
}
function text(applied, field) {
    const value = applied.op[1][field];
    if (typeof value === "string")
        return value;
    throw new DecodeError(applied, field, "text");
}
function integer(applied, field, value, max) {
    if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= max)
        return value;
    throw new DecodeError(applied, field, `a whole number from 0 to ${max}`);
}
function transactionId(applied) {
    if (typeof applied.trx_id === "string" && TRANSACTION_ID.test(applied.trx_id))
        return applied.trx_id;
    throw new DecodeError(applied, "trx_id", "40 hex digits");
}
// Neighbouring operations share their time, and parsing one costs as much as the rest of an event.
let latestTime = { node: "1970-01-01T00:00:00", iso: "1970-01-01T00:00:00Z" };
function timestamp(applied) {
    if (applied.timestamp !== latestTime.node) {
        if (parseNodeTime(applied.timestamp) === undefined)
            throw new DecodeError(applied, "timestamp", "a time");
        latestTime = { node: applied.timestamp, iso: `${applied.timestamp}Z` };
    }
    return latestTime.iso;
}
