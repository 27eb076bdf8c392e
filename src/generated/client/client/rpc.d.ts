/** `code` is a JSON-RPC error code. -32602 means that the request was malformed; others, that no source could answer. */
export declare class WalletHistoryError extends Error {
    readonly name = "WalletHistoryError";
    readonly code: number;
    constructor(code: number, message: string, options?: ErrorOptions);
}
export declare const INVALID_PARAMS = -32602;
export declare const UNAVAILABLE = -32603;
export interface Transport {
    timeoutMs: number;
    fetch: (url: string, init: RequestInit) => Promise<Response>;
}
export declare function transportOf({ timeoutMs, fetch, }: Partial<Transport>): Transport;
export type Call = <Result>(method: string, params: unknown) => Promise<Result>;
/** Only for reads, which may be sent again. One deadline covers every try and the body. No error holds the URL. */
export declare function fetchJson<Body>({ fetch, timeoutMs }: Transport, address: string, init?: {
    method?: string;
    headers?: Record<string, string>;
    body?: string;
}): Promise<Body>;
export declare function jsonRpc(transport: Transport, url: string): Call;
