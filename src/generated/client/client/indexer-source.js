import { secondsOf } from "../events/time.js";
import { describePeriod } from "../history/answers.js";
import { encodeCursor } from "../history/cursor.js";
import { UNAVAILABLE, WalletHistoryError } from "./rpc.js";
import { placeAfter } from "./source.js";
const STATUS_LIFE_MS = 3000;
export class IndexerSource {
    call;
    maxLagSeconds;
    seen;
    constructor(call, maxLagSeconds) {
        this.call = call;
        this.maxLagSeconds = maxLagSeconds;
    }
    async page(query, place, limit) {
        const { account, period, types, counterparty } = query;
        const items = [];
        let skip = place?.skip ?? 0;
        let cursor = place ? encodeCursor(account, { block: place.block + 1, seq: 0 }) : null;
        while (true) {
            const params = {
                account,
                ...describePeriod(period),
                op_types: types,
                counterparty,
                cursor,
                limit: limit - items.length + skip,
            };
            const [page, status] = await this.ask("get_wallet_history", params);
            if (place && page.indexer.indexed_block < place.block)
                throw new WalletHistoryError(UNAVAILABLE, "the indexer is behind this page");
            cursor = page.next_cursor;
            if (!cursor)
                requireCover(query, page, status);
            items.push(...page.items.filter((item) => item.block_num !== place?.block || skip-- <= 0));
            skip = Math.max(0, skip);
            if (!cursor || items.length >= limit) {
                const more = items.splice(limit).length > 0 || cursor;
                return { items, next: more ? placeAfter(items, place) : undefined, indexer: page.indexer };
            }
        }
    }
    async totals(query) {
        const [totals, status] = await this.ask("get_reward_totals", {
            account: query.account,
            ...describePeriod(query.period),
        });
        requireCover(query, totals, status);
        return totals;
    }
    async series(query, interval) {
        const [series, status] = await this.ask("get_reward_series", {
            account: query.account,
            ...describePeriod(query.period),
            interval,
        });
        requireCover(query, series, status);
        return series;
    }
    /** Fails when the indexer is too far behind. */
    status() {
        if (!this.seen || Date.now() - this.seen.at > STATUS_LIFE_MS) {
            const seen = { status: this.readStatus(), at: Date.now() };
            // With no node to go to meanwhile, a failure is no reason to stay away.
            seen.status.catch((failure) => Object.assign(seen, { failure, at: Number.isFinite(this.maxLagSeconds) ? Date.now() : 0 }));
            this.seen = seen;
        }
        return this.seen.status;
    }
    /** Beside the status, not after it, so that an answer takes one round trip. */
    async ask(method, params) {
        const status = this.status();
        if (this.seen?.failure)
            throw this.seen.failure;
        return Promise.all([this.call(`wallet_history.${method}`, params), status]);
    }
    async readStatus() {
        // This request cannot be malformed, whatever code a plain node or a gateway gives it.
        const status = await this.call("wallet_history.get_status", {}).catch((cause) => {
            throw new WalletHistoryError(UNAVAILABLE, cause.message, { cause });
        });
        if (status.lag_seconds <= this.maxLagSeconds)
            return status;
        throw new WalletHistoryError(UNAVAILABLE, `the indexer is ${status.lag_seconds} s behind`);
    }
}
/** An operator may let the indexer answer from part of the history. A wallet must not take that for the whole. */
function requireCover({ period }, { indexer }, status) {
    const covered = indexer.first_block === 1 ||
        (indexer.first_block > 1 &&
            indexer.first_block <= status.first_block &&
            period.from >= secondsOf(status.first_time));
    if (!covered)
        throw new WalletHistoryError(UNAVAILABLE, "history incomplete");
}
