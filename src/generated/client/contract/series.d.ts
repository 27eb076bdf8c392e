import type { DatedRewards } from "../events/event.js";
import { type SeriesPoint } from "./answers.js";
export declare const INTERVALS: readonly ["day", "week", "month"];
export type Interval = (typeof INTERVALS)[number];
export declare function parseInterval(typed: string | null | undefined): Interval;
/** In UTC. A week starts on Monday. */
export declare function startOfInterval(seconds: number, interval: Interval): number;
/** Oldest first, and only the intervals that have a reward. */
export declare function toSeries(rewards: readonly DatedRewards[], interval: Interval): SeriesPoint[];
