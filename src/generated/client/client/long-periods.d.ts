import type { Covered, Status, Totals } from "../contract/answers.js";
import type { RewardPart } from "../events/event.js";
import { type Period } from "../events/time.js";
/** The longest period that an indexer serves, if this is its refusal of a longer one. */
export declare function maxDaysIn(error: unknown): number | undefined;
export declare function isTooLong({ from, to }: Period, maxDays: number): boolean;
/**
 * Newest first, and at least one. The time before the first block and after the present costs no requests; a little
 * of each is kept, so that the indexer still refuses what it does not cover.
 */
export declare function splitPeriod(period: Period, maxDays: number, status: Status): Period[];
/** The blocks that all of these answers are exact for. */
export declare function commonCover(answers: readonly {
    indexer: Covered;
}[]): Covered;
export declare function partsOf(totals: Totals): RewardPart[];
