import { invalid, RequestError } from "../contract/errors.js";
import { parseAccount, parseCounterparty, parseLimit, parseOpTypes, parsePeriod, } from "../contract/request.js";
import { parseInterval } from "../contract/series.js";
import { dependsOnFill, effectOf } from "../events/effects.js";
import { IndexerSource } from "./indexer-source.js";
import { NodeSource } from "./node-source.js";
import { INVALID_PARAMS, jsonRpc, transportOf, UNAVAILABLE, WalletHistoryError } from "./rpc.js";
import { formatPlace, parsePlace } from "./source.js";
const PAGE_LIMITS = { defaultLimit: 50, maxLimit: 200 };
const PARAMETERS = ["account", "from", "to", "limit", "cursor", "op_types", "counterparty", "interval"];
/** Wallet history from an indexer when it is there, fresh and complete enough, and otherwise from a node. */
export class WalletHistoryClient {
    indexer;
    node;
    constructor({ indexerUrl, nodeUrl, maxLagSeconds = 180, ...network }) {
        if (!indexerUrl && !nodeUrl)
            throw new TypeError("give an indexerUrl, a nodeUrl, or both");
        const transport = transportOf(network);
        if (indexerUrl)
            this.indexer = new IndexerSource(jsonRpc(transport, indexerUrl), nodeUrl ? maxLagSeconds : Number.POSITIVE_INFINITY);
        if (nodeUrl)
            this.node = new NodeSource(jsonRpc(transport, nodeUrl), maxLagSeconds);
    }
    getWalletHistory(params) {
        return this.ask(async (source) => {
            const query = parseQuery(params);
            const place = params.cursor == null ? undefined : parsePlace(query.account, params.cursor);
            const { items, next, indexer } = await source.page(query, place, parseLimit(params.limit, PAGE_LIMITS));
            return { account: query.account, items, next_cursor: next ? formatPlace(query.account, next) : null, indexer };
        });
    }
    getAuthorRewards(params) {
        return this.getWalletHistory({ ...params, op_types: ["author_reward"] });
    }
    getCurationRewards(params) {
        return this.getWalletHistory({ ...params, op_types: ["curation_reward"] });
    }
    getRewardTotals(params) {
        return this.ask(async (source) => source.totals(parseForSums(params)));
    }
    getRewardSeries(params) {
        return this.ask(async (source) => source.series(parseForSums(params), parseInterval(params.interval)));
    }
    getStatus() {
        return this.ask((source) => source.status());
    }
    /** Every matching event, newest first. The source may change from one page to the next. */
    async *history(params) {
        let { cursor } = params;
        do {
            const page = await this.getWalletHistory({ limit: PAGE_LIMITS.maxLimit, ...params, cursor });
            for (const event of page.items)
                yield { ...event, source: page.source };
            cursor = page.next_cursor;
        } while (cursor);
    }
    /** Whether an event moved funds, earned them or only announced something. Only a savings withdrawal to another costs requests. */
    async effectOf(event) {
        if (!dependsOnFill(event))
            return effectOf(event, false);
        const { account, counterparty, timestamp: from } = event;
        const [fill, cancel] = await Promise.all([
            this.firstEnding(event, {
                account: counterparty,
                counterparty: account,
                from,
                op_types: ["fill_transfer_from_savings"],
            }),
            this.firstEnding(event, { account, from, op_types: ["cancel_transfer_from_savings"] }),
        ]);
        return effectOf(event, fill !== undefined && (cancel === undefined || fill.block_num < cancel.block_num));
    }
    // A request's id is used again, so what ends it first counts.
    async firstEnding(request, params) {
        let first;
        for await (const event of this.history(params)) {
            const later = event.block_num > request.block_num ||
                (event.block_num === request.block_num && event.block_seq > request.block_seq);
            if (later && event.request_id === request.request_id)
                first = event;
        }
        return first;
    }
    async ask(question) {
        let fallback_reason;
        try {
            if (this.indexer)
                return { ...(await question(this.indexer)), source: "indexer" };
        }
        catch (cause) {
            const error = toClientError(cause);
            if (isMalformed(error) || !this.node)
                throw error;
            fallback_reason = error.message;
        }
        try {
            return { ...(await question(this.node)), source: "node", ...(fallback_reason && { fallback_reason }) };
        }
        catch (cause) {
            throw toClientError(cause);
        }
    }
}
function parseQuery(params) {
    const unknown = Object.keys(params).find((name) => !PARAMETERS.includes(name));
    if (unknown)
        throw new WalletHistoryError(INVALID_PARAMS, `invalid params: unknown parameter "${unknown}"`);
    return {
        account: parseAccount(params.account),
        // A period that is too long for the indexer is split.
        period: parsePeriod(params, Number.POSITIVE_INFINITY),
        types: parseOpTypes(params.op_types),
        counterparty: parseCounterparty(params.counterparty),
    };
}
function parseForSums(params) {
    if (params.counterparty != null)
        throw invalid("counterparty", "rewards have none, so sums cannot be filtered by it");
    return parseQuery(params);
}
function toClientError(cause) {
    if (cause instanceof WalletHistoryError)
        return cause;
    return new WalletHistoryError(cause instanceof RequestError ? INVALID_PARAMS : UNAVAILABLE, cause.message, { cause });
}
// The contract gives rate limiting the code of an invalid request.
function isMalformed({ code, message }) {
    return code === INVALID_PARAMS || code === -32700 || (code === -32600 && !message.includes("rate limit"));
}
