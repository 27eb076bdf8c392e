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
// These two are on the demo's chain, which has prices in euros.
const BOOKS = { accounts: "alice,bob", timezone: "Europe/Berlin", currency: "EUR" };
const PAYMENT = { account: "alice", from: "2021-03-01", trx_id: "7c78146e93e24ab324b54c00c556ba37f15c557f" };
/**
 * Where a name means something else, a request needs one of several fields, or an optional field is worth showing.
 * Both pages send all of a route's examples at once, so none may exclude another.
 */
const EXAMPLES_BY_REQUEST: Record<string, Record<string, unknown>> = {
  GetBalancesRequest: { account: ACCOUNT },
  GetLedgerRequest: PAYMENT,
  GetBalanceSeriesRequest: { ...BOOKS, from: "2021-01-01", to: "2021-07-01", interval: "month" },
  GetTopAccountsRequest: { by: "balance", limit: 10 },
  // From the past, so that something arrives at once.
  StreamBlocksRequest: { from: HEIGHT },
  StreamEventsRequest: { from: HEIGHT },
  StreamAccountsRequest: { from: HEIGHT },
  GetSegmentsRequest: { from: 0 },
  GetFactsRequest: { from: 0 },
  GetTransactionRequest: { height: HEIGHT + 2, index: 0 },
  GetSegmentPathRequest: { height: HEIGHT },
  // The doc pages put in the newest checkpoint's height.
  GetAccountPathRequest: { height: HEIGHT },
};
const DEFAULT_URL = "http://127.0.0.1:8090";
// What most readers come for.
const FIRST_SERVICE = "WalletService";

const ABOUT =
  "Replies are canonical protoJSON: a field that is zero, false or empty is left out, and a 64-bit integer is a string. " +
  "A parameter may be spelled in snake_case or camelCase; an unknown one is refused. " +
  "The examples are for the demo, whose prices are made up. This is [openapi.json](/v2/docs/openapi.json).";
const RELAY_NOTE =
  "Only the relay (`bun run relay`) serves this, on its own port: the API and the demo answer 404. " +
  "The example shows the form of a transaction, and is not signed.";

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

function operationOf(route: Route, schemas: Record<string, Schema>): object {
  const { verb, method } = route;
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
    summary: commentOf(method) + (streams ? " (needs curl -N)" : ""),
    ...(streams && { description: streamNote(route, example) }),
    ...(method.parent.name === "SubmitService" && { description: RELAY_NOTE }),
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

function streamNote({ verb, path }: Route, example: Record<string, unknown>): string {
  const query = `${new URLSearchParams(example as Record<string, string>)}`;
  const url = `${DEFAULT_URL}${path}`;
  const request = verb === "GET" ? `'${url}${query && `?${query}`}'` : `'${url}' -d '${JSON.stringify(example)}'`;
  return (
    "A stream does not end, so this page may wait for ever and show nothing. Read it with `curl -N`:" +
    `\n\n\`\`\`sh\ncurl -N ${request}\n\`\`\``
  );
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
