export type Refusal = "invalid" | "incomplete" | "not-found" | "already-exists" | "wrong-method" | "too-large" | "rate-limited" | "busy" | "timeout" | "cancelled" | "unavailable" | "internal";
/** A request that gets no answer. The message is safe to show the caller; each transport has its code for the reason. */
export declare class RequestError extends Error {
    readonly reason: Refusal;
    constructor(reason: Refusal, message: string);
}
export declare function invalid(field: string, problem: string): RequestError;
