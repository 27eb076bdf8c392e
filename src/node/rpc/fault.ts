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
] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

/** Plain data, so that a Worker can pass it on. */
export interface Fault {
  kind: FaultKind;
  message: string;
  retryAfterMs?: number;
  block?: number;
  /** The request is known not to have reached the node. Without this, the node may have acted on it. */
  unsent?: boolean;
}

/** Something that a node did wrong. Asking again, or asking another node, may mend it. */
export class NodeError extends Error {
  readonly fault: Fault;

  constructor(kind: FaultKind, message: string, details: Pick<Fault, "retryAfterMs" | "block" | "unsent"> = {}) {
    super(message);
    this.fault = { ...details, kind, message };
  }
}
