import { type HistoryRequest } from "../contract/request.js";
import { type Effect } from "../events/effects.js";
import type { WalletEvent } from "../events/event.js";
import { type Transport } from "./rpc.js";
import { type Reach, type Source, type SourceStatus } from "./source.js";
export interface ClientOptions extends Partial<Transport> {
    /** Where `wallet_history.*` is served. It may be the node's own URL, behind a gateway or not. */
    indexerUrl?: string;
    /** The node to fall back to. Without one, the indexer answers however far behind it is. */
    nodeUrl?: string;
    /** 180 by default: irreversibility alone takes about a minute. */
    maxLagSeconds?: number;
}
export type Params = HistoryRequest & {
    account: string;
};
export interface Answered {
    source: "indexer" | "node";
    /** Why the indexer did not answer, if there is one. */
    fallback_reason?: string;
}
export interface HistoryPage extends Reach, Answered {
    account: string;
    items: WalletEvent[];
    /** Good for either source. */
    next_cursor: string | null;
}
/** Wallet history from an indexer when it is there, fresh and complete enough, and otherwise from a node. */
export declare class WalletHistoryClient {
    private readonly indexer;
    private readonly node;
    constructor({ indexerUrl, nodeUrl, maxLagSeconds, ...network }: ClientOptions);
    getWalletHistory(params: Params): Promise<HistoryPage>;
    getAuthorRewards(params: Params): Promise<HistoryPage>;
    getCurationRewards(params: Params): Promise<HistoryPage>;
    getRewardTotals(params: Params): Promise<Awaited<ReturnType<Source["totals"]>> & Answered>;
    getRewardSeries(params: Params): Promise<Awaited<ReturnType<Source["series"]>> & Answered>;
    getStatus(): Promise<SourceStatus & Answered>;
    /** Every matching event, newest first. The source may change from one page to the next. */
    history(params: Params): AsyncGenerator<WalletEvent & Pick<Answered, "source">>;
    /** Whether an event moved funds, earned them or only announced something. Only a savings withdrawal to another costs requests. */
    effectOf(event: WalletEvent): Promise<Effect>;
    private firstEnding;
    private ask;
}
