/** `code` is a JSON-RPC error code. -32602 means that the request was malformed; others, that no source could answer. */
export class WalletHistoryError extends Error {
    name = "WalletHistoryError";
    code;
    constructor(code, message, options) {
        super(message, options);
        this.code = code;
    }
}
export const INVALID_PARAMS = -32602;
export const UNAVAILABLE = -32603;
export function transportOf({ timeoutMs = 15_000, fetch = (url, init) => globalThis.fetch(url, init), }) {
    return { timeoutMs, fetch };
}
/** The deadline covers the body. The URL never goes into an error, since it may hold a key. */
export async function fetchJson({ fetch, timeoutMs }, url, init = {}) {
    let response;
    try {
        response = await fetch(url, { ...init, signal: AbortSignal.timeout(timeoutMs) });
        return (await response.json());
    }
    catch (cause) {
        throw new WalletHistoryError(UNAVAILABLE, response ? `no usable reply (HTTP ${response.status})` : "no reply", {
            cause,
        });
    }
}
export function jsonRpc(transport, url) {
    return async (method, params) => {
        const reply = await fetchJson(transport, url, {
            method: "POST",
            headers: { "content-type": "application/json" },
            body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
        });
        if (reply?.result !== undefined && !reply.error)
            return reply.result;
        throw new WalletHistoryError(reply?.error?.code ?? UNAVAILABLE, reply?.error?.message ?? "no usable reply");
    };
}
