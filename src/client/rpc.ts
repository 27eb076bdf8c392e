import { splitCredentials } from "./credentials.ts";

/** `code` is a JSON-RPC error code. -32602 means that the request was malformed; others, that no source could answer. */
export class WalletHistoryError extends Error {
  override readonly name = "WalletHistoryError";
  readonly code: number;

  constructor(code: number, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const INVALID_PARAMS = -32602;
export const UNAVAILABLE = -32603;

// blurtd closes each connection unannounced, so a request may go out on a dead one. A browser cannot ask for a new one.
const RETRY_WAITS_MS = [0, 5, 10, 25, 60];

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

/** Only for reads, which may be sent again. One deadline covers every try and the body. No error holds the URL. */
export async function fetchJson<Body>(
  { fetch, timeoutMs }: Transport,
  address: string,
  init: { method?: string; headers?: Record<string, string>; body?: string } = {},
): Promise<Body> {
  const { url, headers } = splitCredentials(address);
  const signal = AbortSignal.timeout(timeoutMs);
  for (let tries = 0; ; tries++) {
    let response: Response | undefined;
    try {
      response = await fetch(url, { ...init, headers: { ...init.headers, ...headers }, signal });
      return (await response.json()) as Body;
    } catch (error) {
      const waitMs = RETRY_WAITS_MS[tries];
      if (signal.aborted || waitMs === undefined || (error as Error | undefined)?.name === "SyntaxError") {
        const message = response ? `no usable reply (HTTP ${response.status})` : "no reply";
        throw new WalletHistoryError(UNAVAILABLE, message, { cause: withoutUrl(error) });
      }
      await new Promise((resolve) => setTimeout(resolve, waitMs));
    }
  }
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

export function jsonRpc(transport: Transport, url: string): Call {
  return async <Result>(method: string, params: unknown): Promise<Result> => {
    const reply = await fetchJson<{ result?: Result; error?: { code?: number; message?: string } } | null>(
      transport,
      url,
      {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
      },
    );
    if (reply?.result !== undefined && !reply.error) return reply.result;
    throw new WalletHistoryError(reply?.error?.code ?? UNAVAILABLE, reply?.error?.message ?? "no usable reply");
  };
}
