import { type RewardSeries, type RewardTotals, type Status } from "../contract/answers.js";
import { type Interval } from "../contract/series.js";
import { type Call } from "./rpc.js";
import { type Place, type Query, type Slice, type Source } from "./source.js";
export declare class IndexerSource implements Source {
    private readonly call;
    private readonly maxLagSeconds;
    /** Each indexer has its own, which it names when it refuses a period. */
    private maxDays;
    private seen;
    constructor(call: Call, maxLagSeconds: number);
    page(query: Query, place: Place | undefined, limit: number): Promise<Slice>;
    totals(query: Query): Promise<RewardTotals>;
    series(query: Query, interval: Interval): Promise<RewardSeries>;
    /** Fails when the indexer is too far behind. */
    status(): Promise<Status>;
    private readPage;
    private sums;
    /** An indexer that serves a part of the history does not refuse this itself. With no node, its lag is the caller's to judge. */
    private requireEnd;
    /** Gives `read` the period in pieces that the indexer takes. */
    private inPieces;
    /** Beside the status, not after it, so that an answer takes one round trip. */
    private ask;
    private readStatus;
}
