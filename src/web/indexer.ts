// The server that the page came from.
import { WalletHistoryClient } from "../client/index.ts";
import { Operator } from "../client/operator.ts";
import { patient } from "../client/patience.ts";
import { jsonRpc, transportOf } from "../client/rpc.ts";
import type { Status } from "../contract/answers.ts";

export const indexerUrl = new URL(".", location.href).href;
const transport = transportOf({});
const call = patient(jsonRpc(transport, indexerUrl), transport.timeoutMs);

export const client = new WalletHistoryClient({ indexerUrl });
export const v2 = new Operator(indexerUrl, transport);

/** Not the client's, which keeps a status for some seconds and so hides an outage. */
export function readStatus(): Promise<Status> {
  return call("wallet_history.get_status", {});
}

const fetchPatiently = patient(async <Reply>(address: string) => {
  const reply = await fetch(address);
  if (reply.status === 429) throw new RateLimitError("rate limit exceeded");
  return reply as Reply;
}, transport.timeoutMs);

export class RateLimitError extends Error {}

/** Waits out the rate limit, as every other request does. */
export function fetchFile(address: string): Promise<Response> {
  return fetchPatiently(address, undefined);
}

export function isIncomplete(error: unknown): boolean {
  return (error as Error).message.includes("history incomplete");
}
