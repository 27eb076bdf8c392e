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

// The chain's treasury, which every Blurt chain has.
const EXAMPLE_ACCOUNT = "blurt.dao";

const ABOUT =
  "Replies are canonical protoJSON: a field that is zero, false or empty is left out, and a 64-bit integer is a string. " +
  "A parameter may be spelled in snake_case or camelCase; an unknown one is refused.";

export function openApiOf(routes: readonly Route[]): object {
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
  const json = (schema: Schema): object => ({ "application/json": { schema } });
  const output = referenceTo(method.output, schemas);
  const parameters = method.input.fields.map((field) => ({
    name: field.name,
    in: "query",
    ...notesOn(field),
    ...(/^Required\b/.test(commentOf(field)) && {
      required: true,
      ...(field.name === "account" && { example: EXAMPLE_ACCOUNT }),
    }),
    schema: schemaOf(field, schemas),
  }));
  return {
    operationId: `${method.parent.name}_${method.name}`,
    tags: [method.parent.name],
    summary: commentOf(method),
    ...(method.deprecated && { deprecated: true }),
    ...(verb === "GET"
      ? { parameters }
      : { requestBody: { required: true, content: json(referenceTo(method.input, schemas)) } }),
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

function referenceTo(message: DescMessage, schemas: Record<string, Schema>): Schema {
  if (message.typeName === "google.protobuf.Struct") return { type: "object", additionalProperties: true };
  if (!schemas[message.name]) {
    const properties: Record<string, Schema> = {};
    schemas[message.name] = { type: "object", ...notesOn(message), properties };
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
