import { splitCredentials } from "./credentials.js";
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
// blurtd closes each connection unannounced, so a request may go out on a dead one. A browser cannot ask for a new one.
const RETRY_WAITS_MS = [0, 5, 10, 25, 60];
export function transportOf({ timeoutMs = 15_000, fetch = (url, init) => globalThis.fetch(url, init), }) {
    return { timeoutMs, fetch };
}
/** Only for reads, which may be sent again. One deadline covers every try and the body. No error holds the URL. */
export async function fetchJson({ fetch, timeoutMs }, address, init = {}) {
    const { url, headers } = splitCredentials(address);
    const signal = AbortSignal.timeout(timeoutMs);
    for (let tries = 0;; tries++) {
        let response;
        try {
            response = await fetch(url, { ...init, headers: { ...init.headers, ...headers }, signal });
            return (await response.json());
        }
        catch (error) {
            const waitMs = RETRY_WAITS_MS[tries];
            if (signal.aborted || waitMs === undefined || error?.name === "SyntaxError") {
                const message = response ? `no usable reply (HTTP ${response.status})` : "no reply";
                throw new WalletHistoryError(UNAVAILABLE, message, { cause: withoutUrl(error) });
            }
            await new Promise((resolve) => setTimeout(resolve, waitMs));
        }
    }
}
/** Runtimes quote the URL in their errors, and it may hold a password or a key. */
function withoutUrl(error) {
    const { name = "Error", code, cause, } = (error ?? {});
    const known = [cause?.code, code].find((value) => typeof value === "string");
    return Object.assign(new Error(known ?? "the request failed"), { name, code: known });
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
