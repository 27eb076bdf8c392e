/** A request that gets no answer. The message is safe to show the caller; each transport has its code for the reason. */
export class RequestError extends Error {
    reason;
    constructor(reason, message) {
        super(message);
        this.reason = reason;
    }
}
export function invalid(field, problem) {
    return new RequestError("invalid", `invalid ${field}: ${problem}`);
}
