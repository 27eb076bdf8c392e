import { type TSchema, Type } from "@sinclair/typebox";
import { TypeCompiler } from "@sinclair/typebox/compiler";
import { invalid } from "../../contract/errors.ts";
import type { HistoryRequest } from "../../contract/request.ts";

function optional<Schema extends TSchema>(schema: Schema, description: string) {
  return Type.Optional(Type.Union([schema, Type.Null()], { description }));
}

// Only JSON types are checked here; what the values mean is the history's business.
const Params = TypeCompiler.Compile(
  Type.Object(
    {
      account: optional(Type.String(), "a string"),
      from: optional(Type.String(), "a string"),
      to: optional(Type.String(), "a string"),
      limit: optional(Type.Number(), "a number"),
      cursor: optional(Type.String(), "a string"),
      counterparty: optional(Type.String(), "a string"),
      interval: optional(Type.String(), "a string"),
      op_types: optional(Type.Array(Type.String()), "a list of strings"),
    },
    { additionalProperties: false },
  ),
);

export function parseParams(sent: unknown): HistoryRequest {
  const params = (Array.isArray(sent) && sent.length <= 1 ? sent[0] : sent) ?? {};
  if (Params.Check(params)) return params;
  const error = Params.Errors(params).First();
  if (!error?.path) throw invalid("params", "expected an object, or a list of one object");
  const field = error.path.slice(1, 41);
  const expected = error.schema.description;
  throw expected
    ? invalid(field, `expected ${expected}`)
    : invalid("params", `unknown parameter ${JSON.stringify(field)}`);
}
