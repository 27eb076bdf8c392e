export declare const DAY_SECONDS = 86400;
export declare const HOUR_SECONDS = 3600;
export declare const BLOCK_SECONDS = 3;
/** An index or a node that is further behind than this is not up to date. A healthy one is always a little behind. */
export declare const MAX_LAG_SECONDS = 600;
/** Unix seconds as "2020-07-04T00:00:03Z". */
export declare function formatTime(seconds: number): string;
/** Rounded, as a person would say it: "45 s", "12 min", "3.5 h", "20 days". */
export declare function formatDuration(seconds: number): string;
/** A node's time, which is UTC without a zone, in Unix seconds; undefined if it is none. */
export declare function parseNodeTime(value: unknown): number | undefined;
/** A well-formed UTC time, with or without its Z, in Unix seconds. NaN if there is no such day. */
export declare function secondsOf(time: string): number;
/** ISO-8601 as people write it, in Unix seconds with any fraction. No zone means UTC; a bare date, its midnight. */
export declare function parseTypedTime(text: string): number | undefined;
/** Unix seconds: `from` is included and `to` is not. An open end is infinite. */
export interface Period {
    from: number;
    to: number;
}
export declare const ALL_TIME: Period;
