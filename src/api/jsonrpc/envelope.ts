import { Type } from "@sinclair/typebox";
import { TypeCompiler } from "@sinclair/typebox/compiler";

export const CODES = { parse: -32700, request: -32600, method: -32601, params: -32602, internal: -32603 } as const;

export type Id = string | number | null | { rawJSON: string };

export interface Call {
  id: Id;
  method: string;
  params: unknown;
}

export interface Reply {
  jsonrpc: "2.0";
  result?: unknown;
  error?: { code: number; message: string };
  id: Id;
}

const IdSchema = Type.Union([Type.String(), Type.Number(), Type.Null()]);
const HasId = TypeCompiler.Compile(Type.Object({ id: IdSchema }));
const Envelope = TypeCompiler.Compile(
  Type.Object({
    jsonrpc: Type.Literal("2.0"),
    method: Type.String(),
    params: Type.Optional(Type.Unknown()),
    id: Type.Optional(IdSchema),
  }),
);

export function failure(id: Id, code: number, message: string): Reply {
  return { jsonrpc: "2.0", error: { code, message }, id };
}

/** The call that a body holds, or the reply that refuses it. */
export function parseCall(body: string): Call | Reply {
  let message: unknown;
  try {
    message = JSON.parse(body);
  } catch {
    return failure(null, CODES.parse, "parse error: the body is not JSON");
  }
  const id = HasId.Check(message) ? exactId(message.id, body) : null;
  if (!Envelope.Check(message)) {
    return failure(id, CODES.request, 'invalid request: expected one object with "jsonrpc": "2.0" and a "method"');
  }
  const { method, params } = message;
  if (method !== "call") return { id, method, params };
  if (!Array.isArray(params) || typeof params[0] !== "string" || typeof params[1] !== "string") {
    return failure(id, CODES.request, "invalid request: the params of call are [api, method, params]");
  }
  return { id, method: `${params[0]}.${params[1]}`, params: params[2] };
}

/** A number that a float would round is echoed as it was written. */
function exactId(id: Id, body: string): Id {
  if (typeof id !== "number" || Number.isSafeInteger(id)) return id;
  const { rawJSON } = JSON as unknown as { rawJSON(text: string): Id };
  const keepId = (key: string, value: unknown, context?: { source?: string }): unknown =>
    key === "id" && context?.source ? rawJSON(context.source) : value;
  return JSON.parse(body, keepId).id;
}
