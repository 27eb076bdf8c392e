import { toEndpoint } from "../chain/endpoint.ts";
import { NodeError } from "../chain/fault.ts";
import { asNodeError, callEndpoint } from "../chain/http.ts";
import { proxyNote } from "../chain/proxy.ts";
import type { Trust } from "../client/agreement.ts";
import { Operator } from "../client/operator.ts";
import type { Transport } from "../client/rpc.ts";
import type { Settings } from "../config/schema.ts";
import { FatalError } from "../errors.ts";
import { readBody } from "../read-body.ts";

const MAX_REPLY_BYTES = 128 * 1024 * 1024;

export function requireTrust({
  PROOF_TRUSTED_KEYS: trustedKeys,
  PROOF_THRESHOLD: threshold,
  PROOF_CHAIN_ID: chainId,
}: Settings): Trust {
  if (!trustedKeys)
    throw new FatalError("PROOF_TRUSTED_KEYS is not set: give it the publicKey of each operator that you trust");
  if (threshold > trustedKeys.length)
    throw new FatalError(`PROOF_THRESHOLD is ${threshold}, but PROOF_TRUSTED_KEYS has only ${trustedKeys.length}`);
  return { trustedKeys, threshold, chainId };
}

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
