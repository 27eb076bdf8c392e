import { invalid } from "../contract/errors.js";
import { MAX_LAG_SECONDS } from "../events/time.js";
/** Whether a period ends too long after a source's last block, of this time, for an answer to pass as whole. */
export function endsBeyond({ to }, lastTime, now, slackSeconds = 0) {
    return Number.isFinite(to) && Math.min(to, now) - lastTime > Math.max(MAX_LAG_SECONDS, slackSeconds);
}
/** The place after these items, which followed `from`. */
export function placeAfter(items, from) {
    const block = items[items.length - 1].block_num;
    return {
        block,
        skip: items.filter((item) => item.block_num === block).length + (from?.block === block ? from.skip : 0),
    };
}
export function formatPlace(account, { block, skip, entry }) {
    return [account, block, skip, entry].join("_");
}
export function parsePlace(account, cursor) {
    const [, owner, block, skip, entry] = /^([^_]+)_(\d{1,9})_(\d{1,9})_(\d{0,10})$/.exec(cursor) ?? [];
    if (owner !== account)
        throw invalid("cursor", "pass the next_cursor of an earlier page of this account, unchanged");
    return { block: Number(block), skip: Number(skip), entry: entry ? Number(entry) : undefined };
}
