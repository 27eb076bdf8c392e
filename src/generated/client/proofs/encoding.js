import { ProofError } from "./hash.js";
/** All that is proved of an event. Left out is what differs between honest nodes. */
export function provedFields(event) {
    return [
        event.block_num,
        event.block_seq,
        event.timestamp,
        event.op_type,
        event.role,
        event.account,
        event.counterparty,
        event.amount,
        event.vesting_amount,
        event.memo,
        event.author,
        event.permlink,
        event.request_id,
        event.trx_id,
        event.op_in_trx,
    ];
}
/** Canonical JSON (RFC 8785), which for a list of strings, integers and nulls is what JavaScript writes. */
export function encodeEvent(event) {
    return JSON.stringify(provedFields(event));
}
/** For an event from outside. JSON writes an infinite number as null, so a forgery could otherwise have a true event's encoding. */
export function requirePlainFields(event) {
    if (provedFields(event).every((value) => value === null || typeof value === "string" || Number.isSafeInteger(value)))
        return event;
    throw new ProofError("an event is malformed");
}
export function extendChain(head, encodedEvent, hash) {
    return hash(`chain:${head}:${encodedEvent}`);
}
/** `times` has each block's time in Unix seconds. */
export function segmentDigest(firstBlock, times, encodedEvents, hash) {
    const [before, after] = segmentFrame(firstBlock, times);
    return hash(before + encodedEvents.join() + after);
}
/** What a segment's digest has on either side of its events. */
export function segmentFrame(firstBlock, times) {
    return [`segment:[${firstBlock},${JSON.stringify(times)},[`, "]]"];
}
