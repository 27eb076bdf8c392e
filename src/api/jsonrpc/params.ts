import { type TSchema, Type } from "@sinclair/typebox";
import { TypeCompiler } from "@sinclair/typebox/compiler";
import { invalid } from "../../contract/errors.ts";
import type { FilterRequest } from "../../contract/filters.ts";
import type { LedgerRequest } from "../../contract/ledger.ts";
import type { HistoryRequest } from "../../contract/request.ts";

export type Params = HistoryRequest & LedgerRequest & FilterRequest;

function optional<Schema extends TSchema>(schema: Schema, description: string) {
  return Type.Optional(Type.Union([schema, Type.Null()], { description }));
}

const TEXT = optional(Type.String(), "a string");
const NUMBER = optional(Type.Number(), "a number");
const LIST = optional(Type.Array(Type.String()), "a list of strings");

// Only JSON types are checked here; what the values mean is the queries' business.
const TYPES: Record<keyof Params, TSchema> = {
  account: TEXT,
  from: TEXT,
  to: TEXT,
  at: TEXT,
  block: NUMBER,
  limit: NUMBER,
  cursor: TEXT,
  counterparty: TEXT,
  direction: TEXT,
  memo: TEXT,
  interval: TEXT,
  op_types: LIST,
  kinds: LIST,
  accounts: LIST,
  timezone: TEXT,
  currency: TEXT,
  trx_id: TEXT,
  by: TEXT,
};

/** Reads `params` that may hold these fields and no others. */
export function paramsParser(fields: readonly (keyof Params)[]): (sent: unknown) => Params {
  const types = Object.fromEntries(fields.map((field) => [field, TYPES[field]]));
  const checker = TypeCompiler.Compile(Type.Object(types, { additionalProperties: false }));
  return (sent) => {
    const params = (Array.isArray(sent) && sent.length <= 1 ? sent[0] : sent) ?? {};
    if (checker.Check(params)) return params;
    const error = checker.Errors(params).First();
    if (!error?.path) throw invalid("params", "expected an object, or a list of one object");
    const field = error.path.slice(1, 41);
    const expected = error.schema.description;
    throw expected
      ? invalid(field, `expected ${expected}`)
      : invalid("params", `unknown parameter ${JSON.stringify(field)}`);
  };
}
