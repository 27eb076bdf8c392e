import { splitCredentials } from "./credentials.ts";
import { type FailureReason, failure, type ReplyError, replyFailure, withoutUrl } from "./errors.ts";
import { retry } from "./retry.ts";

export interface Transport {
  timeoutMs: number;
  fetch: (url: string, init: RequestInit) => Promise<Response>;
}

export function transportOf({
  timeoutMs = 15_000,
  fetch = (url, init) => globalThis.fetch(url, init),
}: Partial<Transport>): Transport {
  return { timeoutMs, fetch };
}

export type Call = <Result>(method: string, params: unknown) => Promise<Result>;

/** A reply with an `error` is thrown. The deadline covers the body too. No error holds the URL. */
export function fetchJson<Body>(
  { fetch, timeoutMs }: Transport,
  address: string,
  waitOut: readonly FailureReason[],
  init: { method?: string; headers?: Record<string, string>; body?: string } = {},
): Promise<Body> {
  const { url, headers } = splitCredentials(address);
  async function send(signal: AbortSignal): Promise<Body> {
    let response: Response | undefined;
    let body: (Body & { error?: ReplyError }) | null;
    try {
      response = await fetch(url, { ...init, headers: { ...init.headers, ...headers }, signal });
      body = await response.json();
    } catch (error) {
      const cause = withoutUrl(error);
      if (response && cause.name === "SyntaxError") throw replyFailure(response.status, null, { cause });
      throw failure("disconnected", response ? `no usable reply (HTTP ${response.status})` : "no reply", { cause });
    }
    if (!body || body.error || !response.ok) throw replyFailure(response.status, body?.error);
    return body;
  }
  return retry(send, timeoutMs, waitOut);
}

/** Calls that travel in one request. Each gives its result, or undefined if it failed. */
export type Batch = (calls: readonly (readonly [method: string, params: unknown])[]) => Promise<unknown[]>;

function post(body: unknown) {
  return { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

export function jsonRpcBatch(transport: Transport, url: string): Batch {
  return async (calls) => {
    const requests = calls.map(([method, params], place) => ({ jsonrpc: "2.0", id: place + 1, method, params }));
    const replies = await fetchJson<({ id?: unknown; result?: unknown } | null)[]>(transport, url, [], post(requests));
    if (!Array.isArray(replies)) throw failure("unavailable", "no usable reply");
    return requests.map(({ id }) => replies.find((reply) => reply?.id === id)?.result);
  };
}

export function jsonRpc(transport: Transport, url: string, waitOut: readonly FailureReason[] = []): Call {
  return async <Result>(method: string, params: unknown): Promise<Result> => {
    const { result } = await fetchJson<{ result?: Result }>(
      transport,
      url,
      waitOut,
      post({ jsonrpc: "2.0", id: 1, method, params }),
    );
    if (result === undefined) throw failure("unavailable", "no usable reply");
    return result;
  };
}
