import { type DescField, type DescMethod, type DescService, getOption, ScalarType } from "@bufbuild/protobuf";
import { FeatureSet_FieldPresence } from "@bufbuild/protobuf/wkt";

export interface Route {
  verb: "GET" | "POST";
  path: string;
  method: DescMethod;
}

interface HttpRule {
  pattern: { case?: string; value?: string };
  body: string;
}

const STATIC_PATH = /^\/v2(\/[a-z][a-z0-9-]*){2,}$/;

/** Each rpc's route. Throws, naming the rpc, if one breaks a rule of the API. */
export function routesOf(services: readonly DescService[]): Route[] {
  const routes: Route[] = [];
  for (const method of services.flatMap((service) => service.methods)) {
    const { pattern, body } = httpRuleOf(method);
    const route = { verb: pattern.case?.toUpperCase(), path: pattern.value, method } as Route;
    const broken =
      brokenRule(route, body, routes) ?? method.input.fields.map((field) => brokenField(field, route)).find(Boolean);
    if (broken) throw new Error(`${method.parent.name}.${method.name}: ${broken}`);
    routes.push(route);
  }
  return routes;
}

function httpRuleOf(method: DescMethod): HttpRule {
  const option = method.parent.file.dependencies
    .flatMap((file) => file.extensions)
    .find(({ typeName }) => typeName === "google.api.http");
  return option ? (getOption(method, option) as unknown as HttpRule) : { pattern: {}, body: "" };
}

function brokenRule({ verb, path, method }: Route, body: string, earlier: readonly Route[]): string | undefined {
  if (!verb) return "it has no google.api.http route";
  if (verb !== "GET" && verb !== "POST") return "an rpc is a GET or a POST";
  if (verb === "GET" && body !== "") return "a GET has no body";
  if (verb === "POST" && body !== "*") return 'a POST takes the whole request as its body: "*"';
  if (!STATIC_PATH.test(path) || path.startsWith("/v2/docs/")) return "a route is a static path, /v2/service/name";
  if (earlier.some((route) => route.path === path)) return `another rpc has the route ${path}`;
  if (earlier.some((route) => route.method.input === method.input)) return "every rpc has a request message of its own";
  if (method.methodKind !== "unary" && method.methodKind !== "server_streaming") return "a client cannot stream";
  if (method.methodKind === "unary") return undefined;
  const resumable = method.input.field.lastEventId && method.output.field.id;
  return resumable ? undefined : "a stream has last_event_id in its request and id in its messages";
}

function brokenField(field: DescField, { verb }: Route): string | undefined {
  if (verb === "GET" && (field.fieldKind !== "scalar" || field.scalar === ScalarType.BYTES || field.oneof)) {
    return `field ${field.name} is not flat: a GET takes only strings, numbers and booleans`;
  }
  const canBeAbsent =
    field.fieldKind === "list" || field.fieldKind === "map" || field.presence === FeatureSet_FieldPresence.EXPLICIT;
  return canBeAbsent ? undefined : `field ${field.name} must be optional`;
}
