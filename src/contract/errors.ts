export type Refusal =
  | "invalid"
  | "incomplete"
  | "not-found"
  | "already-exists"
  | "wrong-method"
  | "too-large"
  | "rate-limited"
  | "busy"
  | "timeout"
  | "cancelled"
  | "unavailable"
  | "internal";

/** A request that gets no answer. The message is safe to show the caller; each transport has its code for the reason. */
export class RequestError extends Error {
  constructor(
    readonly reason: Refusal,
    message: string,
  ) {
    super(message);
  }
}

export function invalid(field: string, problem: string): RequestError {
  return new RequestError("invalid", `invalid ${field}: ${problem}`);
}
