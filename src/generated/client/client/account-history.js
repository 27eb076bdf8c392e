import { secondsOf } from "../events/time.js";
import { UNAVAILABLE, WalletHistoryError } from "./rpc.js";
const BATCH = 1000;
// What the stingiest gateways allow.
const SMALL_BATCH = 100;
const CREATIONS = ["account_create", "account_create_with_delegation", "create_claimed_account"];
/** One account's `get_account_history`, read backwards. */
export class AccountHistory {
    call;
    account;
    batch = BATCH;
    constructor(call, account) {
        this.call = call;
        this.account = account;
    }
    /**
     * The blocks from this entry down, each once. After a restart a node files its last blocks a second time, so that
     * block numbers rise again on the way down; those have been seen. Fails at the end of a history that is pruned after `since`.
     */
    async *blocks(start, since) {
        let current;
        let repeating = false;
        let oldest;
        for await (const entry of this.entries(start)) {
            oldest = entry;
            const [index, operation] = entry;
            if (!current || operation.block < current.block) {
                if (current)
                    yield { ...current, operations: current.operations.reverse() };
                current = { block: operation.block, operations: [], entry: index };
                repeating = false;
            }
            repeating ||= operation.block > current.block;
            if (repeating)
                continue;
            current.operations.push(operation);
            current.entry = index;
        }
        const reachesBack = oldest !== undefined && secondsOf(oldest[1].timestamp) < since;
        if (!reachesBack && !(await this.startsAtBeginning(oldest))) {
            throw new WalletHistoryError(UNAVAILABLE, "history incomplete: the node has pruned it, or never had all of it");
        }
        if (current)
            yield { ...current, operations: current.operations.reverse() };
    }
    /** An entry to start from, near the lowest whose block is still `tooNew`; -1 for the newest. */
    async seek(tooNew, guess) {
        const top = await this.entryAt(guess ?? -1);
        // The guess may be from another node, whose numbers differ.
        if (!top || !tooNew(top[1]))
            return guess === undefined ? -1 : this.seek(tooNew);
        let [low, high] = [guess === undefined ? 0 : top[0], top[0]];
        while (high - low > this.batch / 2) {
            const middle = Math.floor((low + high) / 2);
            const found = await this.entryAt(middle);
            if (found && tooNew(found[1]))
                high = found[0];
            else
                low = middle;
        }
        return high;
    }
    // rocksdb numbers from 0 and gives one row more than asked for; chainbase numbers from 1. Numbers may have gaps.
    async *entries(start) {
        let below = start < 0 ? Number.POSITIVE_INFINITY : start + 1;
        while (below > 0) {
            const entries = (await this.read(Number.isFinite(below) ? below - 1 : -1)).filter(([index]) => index < below);
            if (entries.length === 0 && !Number.isFinite(below))
                return;
            below = entries[0]?.[0] ?? below - this.batch;
            yield* entries.reverse();
        }
    }
    async read(start) {
        try {
            return await this.request(start, this.batch);
        }
        catch (error) {
            if (this.batch === SMALL_BATCH ||
                !/limit/i.test(error.message) ||
                /rate/i.test(error.message))
                throw error;
            this.batch = SMALL_BATCH;
            return this.read(start);
        }
    }
    async entryAt(start) {
        return (await this.request(start, 1)).pop();
    }
    async request(start, limit) {
        const params = [this.account, start, start < 0 ? limit : Math.min(start, limit)];
        return (await this.call("condenser_api.get_account_history", params)).sort(([a], [b]) => a - b);
    }
    async startsAtBeginning(oldest) {
        const [type = "", body = {}] = oldest?.[1].op ?? [];
        if (CREATIONS.includes(type) && body.new_account_name === this.account)
            return true;
        // A node that started from a snapshot numbers from the start too, but lacks the first block.
        return ((oldest?.[0] ?? 0) <= 1 && (await this.call("condenser_api.get_ops_in_block", [1, false])).length > 0);
    }
}
