// What a failure means to the client, whichever source or check it came from.
import { RequestError } from "../contract/errors.ts";
import { INVALID_PARAMS, UNAVAILABLE, WalletHistoryError } from "./rpc.ts";

export function toClientError(cause: unknown): WalletHistoryError {
  if (cause instanceof WalletHistoryError) return cause;
  const code = cause instanceof RequestError ? INVALID_PARAMS : UNAVAILABLE;
  return new WalletHistoryError(code, (cause as Error).message, { cause });
}

// As an indexer says it, and as blurtd does.
export function isUnknownMethod({ code, message }: WalletHistoryError): boolean {
  return code === -32601 || message.includes("Could not find API");
}

// The contract gives rate limiting the code of an invalid request.
export function isMalformed({ code, message }: WalletHistoryError): boolean {
  return code === INVALID_PARAMS || code === -32700 || (code === -32600 && !message.includes("rate limit"));
}
