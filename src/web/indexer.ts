// The server that the page came from.

import { failure } from "../client/errors.ts";
import { WalletHistoryClient } from "../client/index.ts";
import { Operator } from "../client/operator.ts";
import { retry } from "../client/retry.ts";
import { jsonRpc, transportOf } from "../client/rpc.ts";
import type { Status } from "../contract/answers.ts";

export const indexerUrl = new URL(".", location.href).href;
const transport = transportOf({});
const call = jsonRpc(transport, indexerUrl, ["rate-limited"]);

export const client = new WalletHistoryClient({ indexerUrl });
export const v2 = new Operator(indexerUrl, transport);

/** Not the client's, which keeps a status for some seconds and so hides an outage. */
export function readStatus(): Promise<Status> {
  return call("wallet_history.get_status", {});
}

/** Waits out the rate limit, as every other request does. It has no deadline, since a file may take minutes. */
export function fetchFile(address: string): Promise<Response> {
  const send = async (): Promise<Response> => {
    const reply = await fetch(address);
    if (reply.status === 429) throw failure("rate-limited", "rate limit exceeded");
    return reply;
  };
  return retry(send, transport.timeoutMs, ["rate-limited"]);
}

/** One account after another: a hundred at once would use up their retries on the rate limit. */
export async function inTurn<Answer>(
  accounts: string[],
  read: (account: string) => Promise<Answer>,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const account of accounts) answers.push(await read(account));
  return answers;
}
