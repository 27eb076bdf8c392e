import { type Refusal, RequestError } from "../../contract/errors.ts";
import { rendered } from "../../queries/answer-cache.ts";
import type { Abortable } from "../../runtime/waiting.ts";
import type { Requester } from "../limits/limits.ts";
import { inOneWrite, type ReplyBody, toResend } from "../one-write.ts";
import type { ApiParts } from "../parts.ts";
import { CODES, failure, type Id, parseCall } from "./envelope.ts";
import { METHODS } from "./methods.ts";

const REFUSAL_CODES: Partial<Record<Refusal, number>> = {
  invalid: CODES.params,
  "not-found": CODES.method,
  "rate-limited": CODES.request,
  "too-large": CODES.request,
};

const START = '{"jsonrpc":"2.0","result":';
const AS_JSON = { headers: { "content-type": "application/json;charset=utf-8" } };

/** Every answer is HTTP 200, since real clients drop any other; only an oversized body gets 413. */
export async function handleJsonRpc(
  request: Request,
  requester: Requester,
  { queries, limits, outcomes }: ApiParts,
): Promise<Response> {
  if (request.method !== "POST") return Response.json(failure(null, CODES.request, "invalid request: use POST"));
  let id: Id = null;
  try {
    // Read before any limit is applied: a refusal must echo the id.
    const call = parseCall(await limits.readText(request, requester));
    id = call.id;
    if ("jsonrpc" in call) {
      limits.charge(requester.client);
      return Response.json(call);
    }
    const answer = async (within: Abortable): Promise<unknown> => {
      const method = METHODS.get(call.method);
      if (!method) throw new RequestError("not-found", "method not found");
      return await method(queries, call.params, within);
    };
    const result = await outcomes.measure("jsonrpc", call.method, () => limits.serve(requester, answer));
    const json = rendered<ReplyBody>(result, "json", (isKept) =>
      isKept ? toResend(JSON.stringify(result)) : JSON.stringify(result),
    );
    const end = `,"id":${JSON.stringify(id)}}`;
    limits.chargeReply(requester.client, START.length + json.length + end.length);
    return inOneWrite(json, AS_JSON, START, end);
  } catch (error) {
    const { reason, message } = outcomes.refusal("jsonrpc", error);
    const status = reason === "too-large" ? 413 : 200;
    return Response.json(failure(id, REFUSAL_CODES[reason] ?? CODES.internal, message), { status });
  }
}
