import { readBody } from "../../runtime/read-body.ts";
import { type Endpoint, quoteNode } from "./endpoint.ts";
import { NodeError } from "./fault.ts";
import { asNodeError, callEndpoint } from "./http.ts";
import { proxyNote } from "./proxy.ts";
import { type Method, requestFor } from "./requests.ts";

/** Room for a block of 70,000 operations with the longest permlinks, even when the node doubles it. */
export const MAX_REPLY_BYTES = 96 * 1024 * 1024;
const MAX_RETRY_AFTER_MS = 3_600_000;
const BATCH_REFUSED_STATUSES = [400, 406, 413];
const BATCH_REFUSED_CODES = [1600, -32600];
const UNKNOWN_METHOD_CODES = [-32601, -32002];
// blurtd gives this under the code of any failed assertion.
const MISSING_PLUGIN = /plugin not enabled/;

interface Reply {
  id?: unknown;
  result?: unknown;
  error?: { code?: number; message?: unknown };
}

/** JSON-RPC calls to one node. The deadline is per request and covers its body. */
export class RpcClient {
  requests = 0;
  bytes = 0;

  constructor(
    readonly endpoint: Endpoint,
    private readonly timeoutMs: number,
    private readonly signal?: AbortSignal,
  ) {}

  async call(method: Method, params: unknown[] = []): Promise<unknown> {
    const [result] = await this.callEach(method, [params]);
    if (result instanceof NodeError) throw result;
    return result;
  }

  /** One request, a batch unless there is one call. A call that fails alone gives its NodeError in place of a result. */
  async callEach(method: Method, paramLists: readonly unknown[][]): Promise<unknown[]> {
    const reply = await this.send(
      method,
      paramLists.map((params) => JSON.stringify(params)),
    );
    return this.resultsIn(reply, method, paramLists.length);
  }

  /** Takes each call's params as JSON. A broadcast is sent once at most. */
  send(method: Method, paramLists: readonly string[]): Promise<Buffer> {
    return this.post(requestFor(method, paramLists), paramLists.length > 1, method.startsWith("broadcast_"));
  }

  resultsIn(reply: Buffer, method: Method, calls: number): unknown[] {
    const parsed = parseReply(reply);
    if (calls === 1) return [this.resultOf(parsed as Reply | null, method)];
    if (!Array.isArray(parsed)) {
      const { error } = (parsed ?? {}) as Reply;
      if (!BATCH_REFUSED_CODES.includes(error?.code ?? 0)) throw this.errorOf(error, method);
      throw new NodeError("batch-refused", `refused a batch of ${calls} with error ${error?.code}`);
    }
    const replies = new Map<unknown, Reply | null>(parsed.map((reply: Reply | null) => [reply?.id, reply]));
    return Array.from({ length: calls }, (_, id) => this.resultOf(replies.get(id), method));
  }

  private resultOf(reply: Reply | null | undefined, method: Method): unknown {
    return reply?.result === undefined || reply.error ? this.errorOf(reply?.error, method) : reply.result;
  }

  private errorOf(error: Reply["error"], method: Method): NodeError {
    if (!error) return new NodeError("bad-reply", `gave no result for ${method}`);
    const lacksMethod = UNKNOWN_METHOD_CODES.includes(error.code ?? 0) || MISSING_PLUGIN.test(String(error.message));
    const kind = lacksMethod ? "unsupported" : "bad-reply";
    const words = quoteNode(this.endpoint, error.message);
    return new NodeError(kind, `answered ${method} with error ${Number(error.code)}: ${words}`);
  }

  async post(body: string | Uint8Array<ArrayBuffer>, batched: boolean, once = false): Promise<Buffer> {
    const request = new AbortController();
    const deadline = setTimeout(() => request.abort(), this.timeoutMs);
    const signal = this.signal ? AbortSignal.any([request.signal, this.signal]) : request.signal;
    this.requests++;
    try {
      const response = await callEndpoint(this.endpoint, { method: "POST", body, signal, once });
      if (!response.ok) throw statusError(response, batched);
      const bytes = await readBody(response, MAX_REPLY_BYTES);
      if (!bytes) throw new NodeError("too-large", `sent a reply of more than ${MAX_REPLY_BYTES / 2 ** 20} MiB`);
      this.bytes += bytes.length;
      return bytes;
    } catch (error) {
      const timedOut = request.signal.aborted;
      request.abort();
      this.signal?.throwIfAborted();
      const { fault } = timedOut
        ? new NodeError("timeout", `did not finish its reply within ${this.timeoutMs} ms`)
        : asNodeError(error);
      throw new NodeError(fault.kind, fault.message + proxyNote(this.endpoint), fault);
    } finally {
      clearTimeout(deadline);
    }
  }
}

function parseReply(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw new NodeError("bad-reply", "sent a reply that is not JSON, or is cut short");
  }
}

function statusError({ status, headers }: Response, batched: boolean): NodeError {
  if (batched && BATCH_REFUSED_STATUSES.includes(status)) {
    return new NodeError("batch-refused", `refused a batch with HTTP ${status}`);
  }
  const retryAfter = headers.get("retry-after") ?? "";
  const waitMs = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  const retryAfterMs = waitMs > 0 ? Math.min(waitMs, MAX_RETRY_AFTER_MS) : undefined;
  return new NodeError(status === 429 ? "throttled" : "bad-reply", `answered HTTP ${status}`, { retryAfterMs });
}
