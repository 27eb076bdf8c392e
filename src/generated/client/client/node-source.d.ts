import { type Interval } from "../contract/series.js";
import { type Call } from "./rpc.js";
import { type Place, type Query, type Slice, type Source, type SourceStatus } from "./source.js";
/** The same answers from a plain node's account history, through the indexer's own decoder. */
export declare class NodeSource implements Source {
    private readonly call;
    private readonly maxLagSeconds;
    constructor(call: Call, maxLagSeconds: number);
    page(query: Query, place: Place | undefined, limit: number): Promise<Slice>;
    totals(query: Query): ReturnType<Source["totals"]>;
    series(query: Query, interval: Interval): ReturnType<Source["series"]>;
    status(): Promise<SourceStatus>;
    private rewards;
    private events;
    /** Identical rows are either twins in one transaction or a doubled block, and only the block itself can tell. */
    private settle;
    private lastBlockFor;
    private reach;
}
