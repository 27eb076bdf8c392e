import { toEndpoint } from "../chain/endpoint.ts";
import { callEndpoint } from "../chain/http.ts";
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
      const response = await callEndpoint(toEndpoint(address), init);
      return new Response((await readBody(response, MAX_REPLY_BYTES)) as BodyInit | undefined, {
        status: response.status,
      });
    },
  };
}

export function operatorsAt(urls: readonly string[], timeoutMs: number): Operator[] {
  return urls.map((url) => new Operator(url, peerTransport(timeoutMs)));
}
