import { isAscii } from "node:buffer";
import { Operator } from "../../client/operator.ts";
import type { Transport } from "../../client/rpc.ts";
import { FLOOD_STATUS } from "../../ingest/catchup/suppliers.ts";
import { toEndpoint } from "../../node/rpc/endpoint.ts";
import { NodeError } from "../../node/rpc/fault.ts";
import { asNodeError, callEndpoint } from "../../node/rpc/http.ts";
import { proxyNote } from "../../node/rpc/proxy.ts";
import { mayExceedValues } from "../../proofs/json-elements.ts";
import { readBody } from "../../runtime/read-body.ts";

export const MAX_REPLY_BYTES = 128 * 1024 * 1024;
// More than a page of the longest memos could hold, if they were all commas.
const MAX_REPLY_VALUES = 1_000_000;
// Only segments, in base64, make a longer reply. One wider character would double the memory of all its text.
const MAX_TEXT_BYTES = 16 * 1024 * 1024;

/** As a node is called: with credentials from the URL, and a cap on what a stranger may send. */
export function peerTransport(timeoutMs: number): Transport {
  return {
    timeoutMs,
    async fetch(address, init) {
      const endpoint = toEndpoint(address);
      Object.assign(endpoint.headers, init.headers);
      const proxy = proxyNote(endpoint);
      const response = await callEndpoint(endpoint, init).catch((error) => {
        if (init.signal?.aborted || !(proxy || error instanceof NodeError)) throw error;
        return failure(asNodeError(error).message + proxy);
      });
      const { ok, status, headers } = response;
      const body = await readBody(response, MAX_REPLY_BYTES);
      if (proxy && !ok && !headers.get("content-type")?.includes("json"))
        return failure(`answered HTTP ${status}${proxy}`);
      // Not thrown: the client would try again, and leave out the reason.
      if (body && isFlood(body))
        return Response.json({ error: { code: FLOOD_STATUS, message: "its reply is too large to parse" } });
      return new Response(body as BodyInit | undefined, { status });
    },
  };
}

/** The client reports the words of an error reply, but never those of an exception, which may hold a URL. */
function failure(message: string): Response {
  return Response.json({ error: { message } }, { status: 502 });
}

export function operatorsAt(urls: readonly string[], timeoutMs: number): Operator[] {
  return urls.map((url) => new Operator(url, peerTransport(timeoutMs)));
}

/** Small enough to read, but it would fill the memory once parsed. */
function isFlood(body: Buffer): boolean {
  if (body.length > MAX_TEXT_BYTES && (!isAscii(body) || body.includes("\\u"))) return true;
  return mayExceedValues(body, MAX_REPLY_VALUES);
}
