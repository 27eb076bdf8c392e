import type { RewardSeries, RewardTotals, Status } from "../contract/answers.js";
import type { Interval } from "../contract/series.js";
import type { WalletEvent } from "../events/event.js";
import type { OpType } from "../events/operations.js";
import { type Period } from "../events/time.js";
/** A request after checking. */
export interface Query {
    account: string;
    period: Period;
    types: readonly OpType[];
    counterparty: string | undefined;
}
/** A place that both sources understand. They number events differently, but agree on their order within a block. */
export interface Place {
    block: number;
    /** How many of the block's matching events have been given out. */
    skip: number;
    /** The node's history entry to go on from. It only saves a search. */
    entry?: number;
}
/** The blocks that an answer is exact for. A node cannot say where its history starts. */
export interface Reach {
    indexer: {
        first_block?: number;
        indexed_block: number;
    };
}
export interface Slice extends Reach {
    items: WalletEvent[];
    next: Place | undefined;
}
export type SourceStatus = Pick<Status, "indexed_block" | "indexed_time" | "lag_seconds"> & Partial<Status>;
/** Each method fails, unless it can answer exactly. */
export interface Source {
    page(query: Query, place: Place | undefined, limit: number): Promise<Slice>;
    totals(query: Query): Promise<Omit<RewardTotals, "indexer"> & Reach>;
    series(query: Query, interval: Interval): Promise<Omit<RewardSeries, "indexer"> & Reach>;
    status(): Promise<SourceStatus>;
}
/** Whether a period ends too long after a source's last block, of this time, for an answer to pass as whole. */
export declare function endsBeyond({ to }: Period, lastTime: number, now: number, slackSeconds?: number): boolean;
/** The place after these items, which followed `from`. */
export declare function placeAfter(items: readonly WalletEvent[], from: Place | undefined): Place;
export declare function formatPlace(account: string, { block, skip, entry }: Place): string;
export declare function parsePlace(account: string, cursor: string): Place;
