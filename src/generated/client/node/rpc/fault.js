export const FAULT_KINDS = [
    "down",
    "timeout",
    "throttled",
    "batch-refused",
    "too-large",
    "bad-reply",
    "unsupported",
    "unavailable",
    "undecodable",
    "filtering",
    "other-chain",
];
/** Something that a node did wrong. Asking again, or asking another node, may mend it. */
export class NodeError extends Error {
    fault;
    constructor(kind, message, details = {}) {
        super(message);
        this.fault = { ...details, kind, message };
    }
}
