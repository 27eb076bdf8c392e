import { type Message, toJsonString } from "@bufbuild/protobuf";
import { invalid, RequestError } from "../../contract/errors.ts";
import type { Caller } from "../limits/limits.ts";
import type { Endpoint, Guards } from "./endpoint.ts";
import { envelopeOf } from "./errors.ts";
import { serveEvents } from "./server-sent-events.ts";
import { fromBody, fromQuery } from "./transcode.ts";

/** Answers every request under /v2/ that is not for the documentation. */
export function restHandler(
  endpoints: readonly Endpoint[],
  { limits, outcomes }: Guards,
): (request: Request, caller: Caller) => Promise<Response> {
  const byPath = new Map(endpoints.map((endpoint) => [endpoint.route.path, endpoint]));
  return async (request, caller) => {
    const url = new URL(request.url);
    const endpoint = byPath.get(url.pathname);
    try {
      if (!endpoint?.enabled)
        throw new RequestError("not-found", endpoint ? "this service is not enabled here" : "unknown path");
      const { verb, method } = endpoint.route;
      if (request.method !== verb) throw new RequestError("wrong-method", `use ${verb}`);
      const body = verb === "POST" ? await limits.readText(request) : undefined;
      const parse = (): Message => {
        if (body === undefined) return fromQuery(method.input, url.searchParams);
        if (url.search) throw invalid("params", "a POST takes its request as the body, and no query");
        return fromBody(method.input, body);
      };
      if (method.methodKind === "server_streaming")
        return await serveEvents(endpoint, request, caller, parse, outcomes);
      const reply = await endpoint.call("rest", caller, parse);
      return new Response(toJsonString(method.output, reply), { headers: { "content-type": "application/json" } });
    } catch (error) {
      const envelope = envelopeOf(outcomes.refusal("rest", error));
      const { code } = envelope.error;
      return Response.json(envelope, {
        status: code,
        headers: code === 405 ? { allow: endpoint?.route.verb ?? "" } : {},
      });
    }
  };
}
