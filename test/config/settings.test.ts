import { expect, test } from "bun:test";
import { externalDatabase } from "../../src/config/database.ts";
import { configurationPage, envExample } from "../../src/config/documents.ts";
import { parseEnvFile } from "../../src/config/env-file.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { quoteNode, toEndpoint } from "../../src/node/rpc/endpoint.ts";
import { ROOT } from "../support/commands.ts";

test(".env.example and the configuration page are what the schema yields", async () => {
  expect(await Bun.file(`${ROOT}/.env.example`).text()).toBe(envExample());
  const page = await Bun.file(`${ROOT}/docs/configuration.md`).text();
  expect(page).toBe(configurationPage(page));
});

test("uncommenting every line of .env.example gives the defaults", () => {
  const uncommented = parseEnvFile(envExample().replace(/^#(?=\w+=)/gm, ""));
  expect({ ...parseSettings(uncommented), given: null }).toEqual({ ...parseSettings({}), given: null });
});

test("values are read as people type them", () => {
  const file = [
    "# comment",
    "export INDEXER_START_BLOCK = 62_000_000  # recent",
    'indexer_target_irreversible=" False "',
    "BLURT_RPC_URL=HTTP://One:8091/, http://two,",
    "WALLET_WRITER_PASSWORD='a$b #c\\n'",
    "INDEXER_HEALTH_ADDR=",
    "API_BIND_PORT=",
  ];
  expect(parseSettings(parseEnvFile(file.join("\r\n")))).toMatchObject({
    INDEXER_START_BLOCK: 62_000_000,
    INDEXER_TARGET_IRREVERSIBLE: false,
    BLURT_RPC_URL: ["http://one:8091/", "http://two/"],
    WALLET_WRITER_PASSWORD: "a$b #c\\n",
    INDEXER_HEALTH_ADDR: null,
    API_BIND_PORT: 8090,
  });
  expect(() => parseEnvFile("A=1\nBLURT_RPC_URL: http://one")).toThrow(".env line 2");
});

test.each([
  ["API_BIND_PORT", "80900", 'API_BIND_PORT must be a whole number from 0 to 65535, not "80900"'],
  ["INDEXER_START_BLOCK", "1,000", "INDEXER_START_BLOCK must be a whole number from 0"],
  ["WALLET_API_ALLOW_PARTIAL", "maybe", "WALLET_API_ALLOW_PARTIAL must be true or false"],
  ["BLURT_RPC_URL", "user:secret@node:8091", /^BLURT_RPC_URL must be http:\/\/ or https:\/\/ URLs[a-z, -]+$/],
  ["API_DATABASE_URL", "postgres://user:sec/ret@db/wallet", /^API_DATABASE_URL must be .*percent-encoded$/],
])("%s=%s stops the start", (name, value, message) => {
  expect(() => parseSettings({ [name]: value })).toThrow(message);
});

test("database settings are all or nothing", () => {
  const writerOf = (env) => externalDatabase(parseSettings(env), "writer");
  expect(writerOf({})).toBeUndefined();
  expect(writerOf({ WALLET_WRITER_PASSWORD: "p@ss", DB_BIND_HOST: "db" })).toEqual({
    host: "db",
    port: 5432,
    database: "wallet",
    user: "wallet_writer",
    password: "p@ss",
  });
  for (const env of [{ API_DATABASE_URL: "postgres://db/wallet" }, { DB_BIND_HOST: "db" }]) {
    expect(() => writerOf(env)).toThrow("needs INDEXER_DATABASE_URL or WALLET_WRITER_PASSWORD");
  }
});

test.each([
  ["BLURT_RPC_URL", "https://s3cret/more@rpc.invalid"],
  ["BLURT_RPC_URL", "https://s3cret:123#abc@rpc.invalid"],
  ["BLURT_RPC_URL", "https://s3cret?x@rpc.invalid"],
  ["API_DATABASE_URL", "postgres://u:s3cret@127.0.0.1:99999/db"],
  ["API_DATABASE_URL", "postgres://u:s3cret@127.0.0.1:54x2/db"],
])("%s=%s is refused, and not shown", (name, value) => {
  expect(() => parseSettings({ [name]: value })).toThrow(new RegExp(`^${name} must be (?!.*s3cret)`));
});

test("a key is masked when a node echoes it, escaped or not", () => {
  const endpoint = toEndpoint("https://rpc.invalid/?key=a%2Bb%3D&BAREKEY");
  expect(quoteNode(endpoint, "no ?key=a%2Bb%3D&BAREKEY or a+b=")).toBe("no ?key=***&*** or ***");
});
