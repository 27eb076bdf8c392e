import { type OpType } from "../events/operations.js";
import { type Period } from "../events/time.js";
/** A request's fields as a caller sent them. Null means absent. */
export interface HistoryRequest {
    account?: string | null;
    from?: string | null;
    to?: string | null;
    limit?: number | null;
    cursor?: string | null;
    op_types?: readonly string[] | null;
    counterparty?: string | null;
    interval?: string | null;
}
export interface PageLimits {
    defaultLimit: number;
    maxLimit: number;
}
export declare function parseAccount(typed: string | null | undefined, field?: string): string;
export declare function parseCounterparty(typed: string | null | undefined): string | undefined;
/** A list as a URL or a command line has it: separated by commas, or given several times. */
export declare function splitList(typed: readonly string[]): string[];
/** In a URL, the "+" of a time zone that was not escaped arrives as a space. */
export declare function restorePlus(time: string | null | undefined): string | undefined;
export declare function parsePeriod(request: Pick<HistoryRequest, "from" | "to">, maxRangeDays: number): Period;
export declare function parseLimit(limit: number | null | undefined, { defaultLimit, maxLimit }: PageLimits): number;
export declare function parseOpTypes(typed: HistoryRequest["op_types"], defaults?: readonly OpType[]): readonly OpType[];
export declare function required<Value>(field: string, value: Value | undefined): Value;
/** For a request that has several ways to name one thing. */
export declare function selectOne(selectors: Record<string, unknown>): void;
