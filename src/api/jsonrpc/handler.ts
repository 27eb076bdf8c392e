import { type Refusal, RequestError } from "../../history/errors.ts";
import type { History } from "../../history/history.ts";
import { readBody } from "../../read-body.ts";
import { CODES, failure, parseCall, type Reply } from "./envelope.ts";
import { METHODS } from "./methods.ts";
import { parseParams } from "./params.ts";

const MAX_BODY_BYTES = 64 * 1024;
const REFUSAL_CODES: Record<Refusal, number> = { invalid: CODES.params, incomplete: CODES.internal };

/** Every answer is HTTP 200, since real clients drop any other; only an oversized body gets 413. */
export async function handleJsonRpc(
  request: Request,
  history: History,
  onFault: (error: unknown) => void,
): Promise<Response> {
  if (request.method !== "POST") return Response.json(failure(null, CODES.request, "invalid request: use POST"));
  const body = await readBody(request, MAX_BODY_BYTES);
  if (!body) {
    const message = `invalid request: the body is larger than ${MAX_BODY_BYTES} bytes`;
    return Response.json(failure(null, CODES.request, message), { status: 413 });
  }
  const call = parseCall(new TextDecoder().decode(body));
  if ("jsonrpc" in call) return Response.json(call);
  const method = METHODS.get(call.method);
  if (!method) return Response.json(failure(call.id, CODES.method, "method not found"));
  try {
    const result = await method(history, parseParams(call.params), request.signal);
    return Response.json({ jsonrpc: "2.0", result, id: call.id } satisfies Reply);
  } catch (error) {
    if (error instanceof RequestError)
      return Response.json(failure(call.id, REFUSAL_CODES[error.reason], error.message));
    if (!request.signal.aborted) onFault(error);
    return Response.json(failure(call.id, CODES.internal, "internal error"));
  }
}
