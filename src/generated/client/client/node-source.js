import { transactionsOf, undouble } from "../chain/judge.js";
import { virtualKey } from "../chain/reply.js";
import { toUnits } from "../events/amounts.js";
import { decodeOperations } from "../events/decode.js";
import { isOpType, isRewardType, REWARD_TYPES } from "../events/operations.js";
import { secondsOf } from "../events/time.js";
import { addUp, describePeriod } from "../history/answers.js";
import { toSeries } from "../history/series.js";
import { AccountHistory } from "./account-history.js";
import { UNAVAILABLE, WalletHistoryError } from "./rpc.js";
import { placeAfter, } from "./source.js";
/** The same answers from a plain node's account history, through the indexer's own decoder. */
export class NodeSource {
    call;
    constructor(call) {
        this.call = call;
    }
    async page(query, place, limit) {
        const { irreversible } = await this.head();
        if (place && irreversible < place.block)
            throw new WalletHistoryError(UNAVAILABLE, "the node is behind this page");
        const indexer = { indexed_block: irreversible };
        const items = [];
        let skip = place?.skip ?? 0;
        let entry;
        for await (const { event, above } of this.events(query, irreversible, place)) {
            if (event.block_num === place?.block && skip-- > 0)
                continue;
            if (items.length === limit)
                return { items, next: { ...placeAfter(items, place), entry }, indexer };
            items.push(event);
            entry = above;
        }
        return { items, next: undefined, indexer };
    }
    async totals(query) {
        const { rewards, indexer } = await this.rewards(query);
        return {
            account: query.account,
            ...describePeriod(query.period),
            totals: addUp(rewards.flatMap(({ parts }) => parts)),
            indexer,
        };
    }
    async series(query, interval) {
        const { rewards, indexer } = await this.rewards(query);
        return {
            account: query.account,
            ...describePeriod(query.period),
            interval,
            series: toSeries(rewards, interval),
            indexer,
        };
    }
    async status() {
        const { head, irreversible } = await this.head();
        const { timestamp } = await this.call("condenser_api.get_block_header", [irreversible]);
        return {
            indexed_block: irreversible,
            indexed_time: `${timestamp}Z`,
            head_block: head,
            lag_blocks: head - irreversible,
            lag_seconds: Math.max(0, Math.floor(Date.now() / 1000) - secondsOf(timestamp)),
        };
    }
    async rewards(query) {
        const { irreversible } = await this.head();
        const rewards = [];
        for await (const { event } of this.events({ ...query, types: REWARD_TYPES, counterparty: undefined }, irreversible)) {
            if (!isRewardType(event.op_type))
                continue;
            const part = {
                type: event.op_type,
                count: 1,
                amount: toUnits(event.amount),
                vesting: toUnits(event.vesting_amount),
            };
            rewards.push({ seconds: secondsOf(event.timestamp), parts: [part] });
        }
        return { rewards, indexer: { indexed_block: irreversible } };
    }
    async *events(query, irreversible, place) {
        const { account, period, types, counterparty } = query;
        const history = new AccountHistory(this.call, account);
        const newest = place?.block ?? irreversible;
        // Times rise with the entries, so all above an entry that is too late are too.
        const tooNew = ({ block, timestamp }) => block > newest || (!place && secondsOf(timestamp) >= period.to);
        const start = place || Number.isFinite(period.to) ? await history.seek(tooNew, place?.entry) : -1;
        let above;
        for await (const entries of history.blocks(start, period.from)) {
            if (entries.operations.every(({ timestamp }) => secondsOf(timestamp) < period.from))
                return;
            if (entries.block <= newest) {
                for (const { trx_in_block: _, extra: __, ...event } of decodeOperations(await this.settle(entries)).reverse()) {
                    const seconds = secondsOf(event.timestamp);
                    const wanted = event.account === account &&
                        types.includes(event.op_type) &&
                        (!counterparty || event.counterparty === counterparty);
                    if (wanted && seconds >= period.from && seconds < period.to)
                        yield { event, above };
                }
            }
            above = entries.entry;
        }
    }
    /** Identical rows are either twins in one transaction or a doubled block, and only the block itself can tell. */
    async settle({ block, operations }) {
        const rows = operations
            .filter(({ op }) => isOpType(op[0]))
            .map((applied) => (applied.virtual_op === 0 ? JSON.stringify(applied) : virtualKey(applied)));
        if (new Set(rows).size === rows.length)
            return operations;
        const transactions = transactionsOf(block, await this.call("condenser_api.get_block", [block]));
        if (!transactions)
            throw new WalletHistoryError(UNAVAILABLE, `the node does not serve block ${block}`);
        return undouble({ number: block, operations }, transactions);
    }
    async head() {
        const { head_block_number: head = 0, last_irreversible_block_num: irreversible } = await this.call("condenser_api.get_dynamic_global_properties", []);
        if (!irreversible)
            throw new WalletHistoryError(UNAVAILABLE, "the node reports no irreversible block");
        return { head, irreversible };
    }
}
