import type { Message } from "@bufbuild/protobuf";
import { invalid, RequestError } from "../../contract/errors.ts";
import type { Requester } from "../limits/limits.ts";
import { inOneWrite } from "../one-write.ts";
import { envelopeOf } from "./errors.ts";
import type { Guards, RpcMethod } from "./rpc-method.ts";
import { serveEvents } from "./server-sent-events.ts";
import { fromBody, fromQuery } from "./transcode.ts";

/** Answers every request under /v2/ that is not for the documentation. */
export function restHandler(
  rpcs: readonly RpcMethod[],
  { limits, outcomes }: Guards,
): (request: Request, requester: Requester) => Promise<Response> {
  const byPath = new Map(rpcs.map((rpc) => [rpc.route.path, rpc]));
  return async (request, requester) => {
    const url = new URL(request.url);
    const rpc = byPath.get(url.pathname);
    try {
      if (!rpc?.enabled) throw new RequestError("not-found", rpc ? "this service is not enabled here" : "unknown path");
      const { verb, method } = rpc.route;
      if (request.method !== verb) throw new RequestError("wrong-method", `use ${verb}`);
      const body = verb === "POST" ? await limits.readText(request, requester) : undefined;
      const parse = (): Message => {
        if (body === undefined) return fromQuery(method.input, url.searchParams);
        if (url.search) throw invalid("params", "a POST takes its request as the body, and no query");
        return fromBody(method.input, body);
      };
      if (method.methodKind === "server_streaming") return await serveEvents(rpc, request, requester, parse, outcomes);
      const { body: json, etag } = (await rpc.call("rest", requester, parse)).json();
      const headers = { "content-type": "application/json", etag, "cache-control": "no-cache" };
      // A gateway that compresses makes the tag weak, which changes only what stands before it.
      const isKnown = verb === "GET" && request.headers.get("if-none-match")?.includes(etag);
      if (isKnown) return new Response(null, { status: 304, headers });
      limits.chargeReply(requester.client, json.length);
      return inOneWrite(json, { headers });
    } catch (error) {
      const envelope = envelopeOf(outcomes.refusal("rest", error));
      const { code } = envelope.error;
      return Response.json(envelope, {
        status: code,
        headers: code === 405 ? { allow: rpc?.route.verb ?? "" } : {},
      });
    }
  };
}
