import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { validate } from "@scalar/openapi-parser";
import { openApiOf } from "../../../src/generate/openapi.ts";
import { compileServices } from "../../../src/generate/proto.ts";
import { routesOf } from "../../../src/generate/routes.ts";
import document from "../../../src/generated/v2/openapi.json";
import { temporaryDirectory } from "../../support/cleanup.ts";
import { ROOT, spawnProcess } from "../../support/commands.ts";

const rpc = (rule, signature = "Get(Request) returns (Reply)") =>
  `rpc ${signature} { option (google.api.http) = {${rule}}; }`;
const GET = 'get: "/v2/test/thing"';

async function compile(rpcs, fields = "") {
  const directory = temporaryDirectory();
  cpSync(join(ROOT, "src/proto/google"), join(directory, "google"), { recursive: true });
  const proto = `syntax = "proto3"; package wallet.v2; import "google/api/annotations.proto";
    service TestService { ${rpcs} } message Request { ${fields} } message Other {} message Reply {} enum Kind { NONE = 0; }`;
  await Bun.write(join(directory, "test.proto"), proto);
  return compileServices(directory);
}

test.each([
  ["no route", "rpc Get(Request) returns (Reply);", "", /no google.api.http route/],
  ["another verb", rpc('delete: "/v2/test/thing"'), "", /a GET or a POST/],
  ["a GET with a body", rpc(`${GET} body: "*"`), "", /GET has no body/],
  ["a POST without a body", rpc('post: "/v2/test/thing"'), "", /whole request/],
  ["a partial body", rpc('post: "/v2/test/thing" body: "a"'), "optional string a = 1;", /whole request/],
  ["a path template", rpc('get: "/v2/test/{a}"'), "optional string a = 1;", /static path/],
  ["a route used twice", rpc(GET) + rpc(GET, "Again(Other) returns (Reply)"), "", /another rpc has the route/],
  ["a shared request", rpc(GET) + rpc('get: "/v2/test/other"', "Again(Request) returns (Reply)"), "", /of its own/],
  ["a repeated parameter", rpc(GET), "repeated string a = 1;", /field a is not flat/],
  ["a nested parameter", rpc(GET), "optional Other a = 1;", /field a is not flat/],
  ["an enum parameter", rpc(GET), "optional Kind a = 1;", /field a is not flat/],
  ["a map parameter", rpc(GET), "map<string, string> a = 1;", /field a is not flat/],
  ["a field that is not optional", rpc(GET), "string a = 1;", /field a must be optional/],
  ["a client stream", rpc(GET, "Get(stream Request) returns (Reply)"), "", /client cannot stream/],
  ["a stream that cannot resume", rpc(GET, "Get(Request) returns (stream Reply)"), "", /last_event_id/],
])("generation refuses %s", async (_, rpcs, fields, reason) => {
  const services = await compile(rpcs, fields);
  expect(() => routesOf(services)).toThrow(reason);
});

test("comments and deprecations are published", async () => {
  const services = await compile(
    `\n// Get a thing\n${rpc(GET).replace("{ option", "{ option deprecated = true; option")}`,
    "\n// In BLURT\noptional string old_name = 1 [deprecated = true];",
  );
  expect(openApiOf(routesOf(services)).paths["/v2/test/thing"].get).toMatchObject({
    summary: "Get a thing",
    deprecated: true,
    parameters: [{ name: "old_name", in: "query", description: "In BLURT", deprecated: true }],
  });
});

test("the OpenAPI document is valid, and lists the reviewed routes", async () => {
  expect(await validate(structuredClone(document))).toMatchObject({ valid: true });
  const routes = Object.entries(document.paths).map(
    ([path, verbs]) => `${Object.keys(verbs).join().toUpperCase()} ${path}`,
  );
  expect(routes.sort()).toEqual((await Bun.file(join(import.meta.dir, "routes.txt")).text()).trim().split("\n"));
});

test("an rpc without an implementation fails the type check", async () => {
  const directory = temporaryDirectory();
  const compilerOptions = { typeRoots: [join(ROOT, "node_modules/@types")] };
  await Bun.write(
    join(directory, "tsconfig.json"),
    JSON.stringify({ extends: join(ROOT, "tsconfig.json"), compilerOptions, include: ["."] }),
  );
  await Bun.write(
    join(directory, "partial.ts"),
    `import type { Implementations } from "${ROOT}/src/api/v2/rpc-method.ts";
    export const status: Implementations["StatusService"] = { getBlockHeight: async () => ({}), getFreshness: async () => ({}) };`,
  );
  const { output } = await spawnProcess(
    [process.execPath, "run", "--bun", "tsc", "--project", directory],
    {},
    { cwd: ROOT },
  ).finished();
  expect(output).toContain("Property 'getUptime' is missing");
});
