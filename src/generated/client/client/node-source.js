import { addUp, describePeriod } from "../contract/answers.js";
import { toSeries } from "../contract/series.js";
import { toUnits } from "../events/amounts.js";
import { decodeOperations } from "../events/decode.js";
import { isOpType, isRewardType, REWARD_TYPES } from "../events/operations.js";
import { formatTime, secondsOf } from "../events/time.js";
import { AccountHistory } from "./account-history.js";
import { identityOf, inBlockOrder, newestFiled, trueOperations } from "./node-blocks.js";
import { UNAVAILABLE, WalletHistoryError } from "./rpc.js";
import { endsBeyond, placeAfter, } from "./source.js";
/** The same answers from a plain node's account history, through the indexer's own decoder. */
export class NodeSource {
    call;
    maxLagSeconds;
    constructor(call, maxLagSeconds) {
        this.call = call;
        this.maxLagSeconds = maxLagSeconds;
    }
    async page(query, place, limit) {
        const last = await this.lastBlockFor(query.period);
        if (place && last.number < place.block)
            throw new WalletHistoryError(UNAVAILABLE, "the node is behind this page");
        const indexer = { indexed_block: last.number };
        const items = [];
        let skip = place?.skip ?? 0;
        let entry;
        for await (const { event, above } of this.events(query, last, place)) {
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
        const { head, last } = await this.reach();
        return {
            indexed_block: last.number,
            indexed_time: formatTime(last.time),
            head_block: head,
            lag_blocks: head - last.number,
            lag_seconds: Math.max(0, Math.floor(Date.now() / 1000) - last.time),
        };
    }
    async rewards(query) {
        const last = await this.lastBlockFor(query.period);
        const rewards = [];
        for await (const { event } of this.events({ ...query, types: REWARD_TYPES }, last)) {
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
        return { rewards, indexer: { indexed_block: last.number } };
    }
    async *events(query, last, place) {
        const { account, period, types, counterparty } = query;
        const history = new AccountHistory(this.call, account);
        const newest = place?.block ?? last.number;
        // Times rise with the entries, so all above an entry that is too late are too.
        const tooNew = ({ block, timestamp }) => block > newest || (!place && secondsOf(timestamp) >= period.to);
        const start = place || Number.isFinite(period.to) ? await history.seek(tooNew, place?.entry) : -1;
        // The history may come from another node of a balancer than the last block or the search did.
        const endsAt = involves(last, account) ? last.number : 0;
        const startsHighEnough = (top) => start < 0 ? endsAt === 0 || top.some(({ block }) => block >= endsAt) : top.some(tooNew);
        let above;
        for await (const entries of history.blocks(start, startsHighEnough, period.from)) {
            if (entries.operations.every(({ timestamp }) => secondsOf(timestamp) < period.from))
                return;
            if (entries.block <= newest) {
                const events = decodeOperations(inBlockOrder(await this.settle(entries)));
                for (const { trx_in_block: _, extra: __, ...event } of events.reverse()) {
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
        const rows = operations.filter(({ op }) => isOpType(op[0])).map(identityOf);
        return new Set(rows).size === rows.length ? operations : trueOperations(this.call, block);
    }
    async lastBlockFor(period) {
        const { last } = await this.reach();
        if (endsBeyond(period, last.time, Date.now() / 1000, this.maxLagSeconds))
            throw new WalletHistoryError(UNAVAILABLE, `history incomplete: the node's ends at ${formatTime(last.time)}`);
        return last;
    }
    async reach() {
        const { head_block_number: head = 0, last_irreversible_block_num: irreversible } = await this.call("condenser_api.get_dynamic_global_properties", []);
        if (!irreversible)
            throw new WalletHistoryError(UNAVAILABLE, "the node reports no irreversible block");
        return { head, last: await newestFiled(this.call, irreversible) };
    }
}
function involves({ operations }, account) {
    return decodeOperations(operations).some((event) => event.account === account);
}
