// A failure is classified once, here. No other code looks at an error's words.
import { RequestError } from "../contract/errors.ts";

/** Why there is no answer. "unavailable" is anything that the others do not name. */
export type FailureReason =
  | "malformed"
  | "incomplete"
  | "rate-limited"
  | "busy"
  | "over-limit"
  | "unknown-method"
  | "no-stream"
  | "disconnected"
  | "unavailable";

const INVALID_PARAMS = -32602;
const UNAVAILABLE = -32603;

/** `code` is a JSON-RPC error code. -32602 means that the request was malformed; others, that no source could answer. */
export class WalletHistoryError extends Error {
  override readonly name = "WalletHistoryError";
  readonly code: number;
  readonly reason: FailureReason;
  /** The longest period that the indexer serves, if it refused a longer one. */
  readonly maxDays: number | undefined;

  constructor(
    code: number,
    message: string,
    options: ErrorOptions & { reason?: FailureReason; maxDays?: number } = {},
  ) {
    super(message, options);
    this.code = code;
    this.reason = options.reason ?? "unavailable";
    this.maxDays = options.maxDays;
  }
}

/** A failure that the client itself finds. */
export function failure(reason: FailureReason, message: string, options?: ErrorOptions): WalletHistoryError {
  return new WalletHistoryError(reason === "malformed" ? INVALID_PARAMS : UNAVAILABLE, message, { ...options, reason });
}

export function failedAs(error: unknown, ...reasons: readonly FailureReason[]): error is WalletHistoryError {
  return error instanceof WalletHistoryError && reasons.includes(error.reason);
}

export function toClientError(cause: unknown): WalletHistoryError {
  if (cause instanceof WalletHistoryError) return cause;
  return failure(cause instanceof RequestError ? "malformed" : "unavailable", (cause as Error).message, { cause });
}

/** The `error` of a JSON-RPC or v2 reply. */
export interface ReplyError {
  code?: number;
  message?: string;
}

/** What an indexer, a node or a gateway answered in place of a result. */
export function replyFailure(status: number, error?: ReplyError | null, options?: ErrorOptions): WalletHistoryError {
  const code = error?.code ?? UNAVAILABLE;
  const message = String(error?.message ?? `no usable reply (HTTP ${status})`);
  const [, days] = /more than ([1-9]\d*) days apart/.exec(message) ?? [];
  const maxDays = days ? Number(days) : undefined;
  return new WalletHistoryError(code, message, { ...options, reason: reasonOf(status, code, message), maxDays });
}

// The contract gives several refusals one code, and blurtd gives nearly all of its own one, so words must tell them apart.
function reasonOf(status: number, code: number, message: string): FailureReason {
  if (status === 429 || code === 429) return "rate-limited";
  // Before the words, which may quote the request.
  if (code === INVALID_PARAMS || code === -32700) return "malformed";
  if (/rate.?limit/i.test(message)) return "rate-limited";
  if (code === -32600) return "malformed";
  if (code === -32601 || message.includes("Could not find API")) return "unknown-method";
  if (message.startsWith("history incomplete")) return "incomplete";
  if (message.startsWith("server busy")) return "busy";
  return /limit/i.test(message) && !/rate/i.test(message) ? "over-limit" : "unavailable";
}

/** Runtimes quote the URL in their errors, and it may hold a password or a key. */
export function withoutUrl(error: unknown): Error {
  const {
    name = "Error",
    code,
    cause,
  } = (error ?? {}) as { name?: string; code?: unknown; cause?: { code?: unknown } };
  const known = [cause?.code, code].find((value) => typeof value === "string");
  return Object.assign(new Error(known ?? "the request failed"), { name, code: known });
}
