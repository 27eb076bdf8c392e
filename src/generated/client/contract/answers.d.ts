import type { RewardPart, WalletEvent } from "../events/event.js";
import { type Period } from "../events/time.js";
/** The gap-free blocks over which an answer is exact. */
export interface Covered {
    first_block: number;
    indexed_block: number;
}
export interface Page {
    account: string;
    items: WalletEvent[];
    next_cursor: string | null;
    indexer: Covered;
}
export interface VestingTotal {
    vesting_amount: string;
    vesting_symbol: "VESTS";
    count: number;
}
export interface RewardTotal extends VestingTotal {
    amount: string;
    symbol: "BLURT";
}
export interface Totals {
    author_reward: RewardTotal;
    curation_reward: VestingTotal;
    comment_benefactor_reward: RewardTotal;
    claim_reward_balance: RewardTotal;
}
export interface RewardTotals {
    account: string;
    from?: string;
    to?: string;
    totals: Totals;
    indexer: Covered;
}
export interface SeriesPoint {
    /** The start of the day, week or month. */
    start: string;
    totals: Totals;
}
export interface RewardSeries extends Omit<RewardTotals, "totals"> {
    interval: string;
    series: SeriesPoint[];
}
export interface Status extends Covered {
    first_time: string;
    indexed_time: string;
    complete: boolean;
    head_block?: number;
    lag_blocks?: number;
    lag_seconds: number;
}
export declare function addUp(parts: readonly RewardPart[]): Totals;
/** The ends of a period that were asked for. */
export declare function describePeriod({ from, to }: Period): {
    from?: string;
    to?: string;
};
