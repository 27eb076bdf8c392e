import { isAscii } from "node:buffer";
import type { Transport } from "../client/rpc.ts";
import { FLOOD_STATUS } from "../ingest/catchup.ts";
import { mayExceedValues } from "../proofs/json-elements.ts";
import { peerTransport } from "./trust.ts";

// More than a page of the longest memos could hold, if they were all commas.
const MAX_REPLY_VALUES = 1_000_000;
// Only segments, in base64, make a longer reply. One wider character would double the memory of all its text.
const MAX_TEXT_BYTES = 16 * 1024 * 1024;

/** Refuses a reply that is small enough to read, but would fill the memory once parsed. */
export function guardedPeerTransport(timeoutMs: number): Transport {
  const { fetch } = peerTransport(timeoutMs);
  return {
    timeoutMs,
    async fetch(url, init) {
      const response = await fetch(url, init);
      const body = Buffer.from(await response.arrayBuffer());
      if (!isFlood(body)) return new Response(body, { status: response.status });
      // Not thrown: the client would try again, and leave out the reason.
      return Response.json({ error: { code: FLOOD_STATUS, message: "its reply is too large to parse" } });
    },
  };
}

function isFlood(body: Buffer): boolean {
  if (body.length > MAX_TEXT_BYTES && (!isAscii(body) || body.includes("\\u"))) return true;
  return mayExceedValues(body, MAX_REPLY_VALUES);
}
