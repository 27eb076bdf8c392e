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

/** The deadline covers the body. The URL never goes into an error, since it may hold a key. */
export async function fetchJson<Body>(
  { fetch, timeoutMs }: Transport,
  url: string,
  init: RequestInit = {},
): Promise<Body> {
  let response: Response | undefined;
  try {
    response = await fetch(url, { ...init, signal: AbortSignal.timeout(timeoutMs) });
    return (await response.json()) as Body;
  } catch (cause) {
    throw new WalletHistoryError(UNAVAILABLE, response ? `no usable reply (HTTP ${response.status})` : "no reply", {
      cause,
    });
  }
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
