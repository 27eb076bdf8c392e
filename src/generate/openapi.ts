import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { getComments } from "@bufbuild/protoplugin";
import { PROGRAM, VERSION } from "../runtime/version.ts";
import type { Route } from "./routes.ts";

type Schema = Record<string, unknown>;

const WIDE_INTEGER: Schema = { type: "string", format: "int64" };
const SCALARS: Partial<Record<ScalarType, Schema>> = {
  [ScalarType.STRING]: { type: "string" },
  [ScalarType.BOOL]: { type: "boolean" },
  [ScalarType.BYTES]: { type: "string", format: "byte" },
  [ScalarType.DOUBLE]: { type: "number" },
  [ScalarType.FLOAT]: { type: "number" },
  [ScalarType.UINT32]: { type: "integer", minimum: 0 },
  [ScalarType.INT64]: WIDE_INTEGER,
  [ScalarType.UINT64]: WIDE_INTEGER,
  [ScalarType.SINT64]: WIDE_INTEGER,
  [ScalarType.FIXED64]: WIDE_INTEGER,
  [ScalarType.SFIXED64]: WIDE_INTEGER,
};

const ERROR: Schema = {
  type: "object",
  properties: {
    error: {
      type: "object",
      properties: { code: { type: "integer" }, message: { type: "string" }, status: { type: "string" } },
    },
  },
};

// The treasury is on every Blurt chain. The height ends a segment on the demo, and under the default settings.
const [ACCOUNT, HEIGHT] = ["blurt.dao", 1200];
/** For required fields, by name. */
const EXAMPLES: Record<string, unknown> = {
  account: ACCOUNT,
  accounts: [ACCOUNT],
  query: ACCOUNT,
  height: HEIGHT,
  from: HEIGHT,
  to: HEIGHT,
  ranges: [{ from: HEIGHT, to: HEIGHT }],
  segment: 0,
  transaction: {
    ref_block_num: 0,
    ref_block_prefix: 0,
    expiration: "2026-01-01T00:00:00",
    operations: [["transfer", { from: "alice", to: "bob", amount: "1.000 BLURT", memo: "" }]],
    extensions: [],
    signatures: [],
  },
};
/** Where a name means something else, or a request needs one of several fields. */
const EXAMPLES_BY_REQUEST: Record<string, Record<string, unknown>> = {
  GetSegmentsRequest: { from: 0 },
  GetFactsRequest: { from: 0 },
  GetTransactionRequest: { height: HEIGHT + 2, index: 0 },
  GetSegmentPathRequest: { height: HEIGHT },
  GetAccountPathRequest: { height: HEIGHT },
};
// What most readers come for.
const FIRST_SERVICE = "WalletService";

const ABOUT =
  "Replies are canonical protoJSON: a field that is zero, false or empty is left out, and a 64-bit integer is a string. " +
  "A parameter may be spelled in snake_case or camelCase; an unknown one is refused.";

export function openApiOf(given: readonly Route[]): object {
  const isLater = ({ method }: Route): number => Number(method.parent.name !== FIRST_SERVICE);
  const routes = given.toSorted((a, b) => isLater(a) - isLater(b));
  const schemas: Record<string, Schema> = { Error: ERROR };
  const services = [...new Set(routes.map(({ method }) => method.parent))];
  const paths = routes.map((route) => [route.path, { [route.verb.toLowerCase()]: operationOf(route, schemas) }]);
  return {
    openapi: "3.0.3",
    info: { title: `${PROGRAM} v2 API`, version: VERSION, description: ABOUT },
    servers: [{ url: "/" }],
    tags: services.map((service) => ({ name: service.name, description: commentOf(service) })),
    paths: Object.fromEntries(paths),
    components: { schemas },
  };
}

function operationOf({ verb, method }: Route, schemas: Record<string, Schema>): object {
  const streams = method.methodKind === "server_streaming";
  const json = (schema: Schema, example?: object): object => ({ "application/json": { schema, example } });
  const output = referenceTo(method.output, schemas);
  const example = exampleOf(method.input);
  const parameters = method.input.fields.map((field) => ({
    name: field.name,
    in: "query",
    ...notesOn(field),
    ...(isRequired(field) && { required: true }),
    // Scalar leaves an optional parameter out unless it is told otherwise.
    ...(field.name in example && { examples: { default: { value: example[field.name], "x-disabled": false } } }),
    schema: schemaOf(field, schemas),
  }));
  return {
    operationId: `${method.parent.name}_${method.name}`,
    tags: [method.parent.name],
    summary: commentOf(method),
    ...(method.deprecated && { deprecated: true }),
    ...(verb === "GET"
      ? { parameters }
      : { requestBody: { required: true, content: json(referenceTo(method.input, schemas), example) } }),
    responses: {
      200: streams
        ? {
            description: "Server-sent events, with one message in each data frame",
            content: { "text/event-stream": { schema: output } },
          }
        : { description: "The answer", content: json(output) },
      default: { description: "A refusal or a failure", content: json({ $ref: "#/components/schemas/Error" }) },
    },
  };
}

function isRequired(field: DescField): boolean {
  return /^Required\b/.test(commentOf(field));
}

function exampleOf({ name, fields }: DescMessage): Record<string, unknown> {
  const required = fields.filter(isRequired).map((field) => [field.name, EXAMPLES[field.name]]);
  return { ...Object.fromEntries(required), ...EXAMPLES_BY_REQUEST[name] };
}

function referenceTo(message: DescMessage, schemas: Record<string, Schema>): Schema {
  if (message.typeName === "google.protobuf.Struct") return { type: "object", additionalProperties: true };
  if (!schemas[message.name]) {
    const properties: Record<string, Schema> = {};
    const required = message.fields.filter(isRequired).map(({ jsonName }) => jsonName);
    schemas[message.name] = {
      type: "object",
      ...notesOn(message),
      ...(required.length > 0 && { required }),
      properties,
    };
    for (const field of message.fields) {
      const schema = schemaOf(field, schemas);
      // OpenAPI 3.0 ignores whatever stands beside a reference.
      properties[field.jsonName] = { ...(schema.$ref ? { allOf: [schema] } : schema), ...notesOn(field) };
    }
  }
  return { $ref: `#/components/schemas/${message.name}` };
}

function schemaOf(field: DescField, schemas: Record<string, Schema>): Schema {
  let value: Schema = SCALARS[field.scalar as ScalarType] ?? { type: "integer" };
  if (field.message) value = referenceTo(field.message, schemas);
  if (field.enum) value = { type: "string", enum: field.enum.values.map(({ name }) => name) };
  if (field.fieldKind === "list") return { type: "array", items: value };
  return field.fieldKind === "map" ? { type: "object", additionalProperties: value } : value;
}

function notesOn(described: DescField | DescMessage): object {
  const description = commentOf(described);
  return { ...(description && { description }), ...(described.deprecated && { deprecated: true }) };
}

function commentOf(described: Parameters<typeof getComments>[0]): string {
  return (getComments(described).leading ?? "").trim().replace(/\s+/g, " ");
}
