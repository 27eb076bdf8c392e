import { expect, test } from "bun:test";
import { join } from "node:path";
import { COMPOSE_SETTINGS, misspeltSettings } from "../../src/config/misspelt.ts";
import { ALL_GROUPS, settingsOf } from "../../src/config/schema.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { messagesIn, runCommand } from "../support/commands.ts";

const warning = (name, nearest) => `${name} is not a setting, and is ignored: did you mean ${nearest}?`;

test.each([
  ["INDEXER_STARTBLOCK", "INDEXER_START_BLOCK"],
  ["indexer_start_block", "INDEXER_START_BLOCK"],
  ["INDXER_START_BLOCK", "INDEXER_START_BLOCK"],
  ["INDEXER_POLL_INTERVAL", "INDEXER_POLL_INTERVAL_MS"],
  ["BLURT_RPC_URLS", "BLURT_RPC_URL"],
  ["BACKFILL_RPC_URL", "BACKFILL_RPC_URLS"],
  ["LOG_LEVLE", "LOG_LEVEL"],
  ["API_BIND_PROT", "API_BIND_PORT"],
  ["INDEXER_CPU", "INDEXER_CPUS"],
])("%s is taken for %s", (name, nearest) => {
  expect(misspeltSettings([name], [])).toEqual([warning(name, nearest)]);
  expect(misspeltSettings([name], [name])).toEqual([warning(name, nearest)]);
});

test("in .env, one of our prefixes is enough", () => {
  expect(misspeltSettings([], ["INDEXER_START_HEIGHT", "COMPOSE_PROFILES", "TZ"])).toEqual([
    warning("INDEXER_START_HEIGHT", "INDEXER_START_BLOCK"),
  ]);
});

test("our own names and other programs' raise no alarm", () => {
  const services = "KUBERNETES WALLET_API WALLET_INDEXER INDEXER BACKFILL API DB GRPC RELAY POSTGRES BLURT_RPC BLURTD";
  const links = "SERVICE_HOST SERVICE_PORT SERVICE_PORT_HTTP PORT PORT_8090_TCP PORT_8090_TCP_ADDR PORT_8090_TCP_PORT";
  const kubernetes = services.split(" ").flatMap((service) => links.split(" ").map((link) => `${service}_${link}`));
  const others = `POSTGRES_INITDB_ARGS POSTGRES_INITDB_WALDIR POSTGRES_HOST_AUTH_METHOD POSTGRES_PASSWORD_FILE
    POSTGRES_DB_FILE POSTGRES_HOST POSTGRES_URL POSTGRES_DSN POSTGRESQL_PASSWORD PGDATA PGPASSWORD PG_MAJOR DATABASE_URL
    APP_DATABASE_URL RPC_BIND_HOST DB_HOST LOGLEVEL LOGNAME GRPC_VERBOSITY INDEXER_VERSION STATE_DIRECTORY _`.split(
    /\s+/,
  );
  const ours = [...settingsOf(...ALL_GROUPS).map(([name]) => name), ...COMPOSE_SETTINGS];
  expect(misspeltSettings([...kubernetes, ...others, ...ours], ours)).toEqual([]);
});

test("a command warns of both places before it fails, and shows no value", async () => {
  const cwd = temporaryDirectory();
  await Bun.write(join(cwd, ".env"), "WALLET_WRITER_PASWORD=s3cret\n");
  const { output } = await runCommand(["indexer"], { BLURT_RPC_URI: "http://u:s3cret@127.0.0.1" }, cwd);
  expect(messagesIn(output)).toEqual([
    warning("WALLET_WRITER_PASWORD", "WALLET_WRITER_PASSWORD"),
    warning("BLURT_RPC_URI", "BLURT_RPC_URL"),
    expect.stringContaining("BLURT_RPC_URL is not set"),
  ]);
  expect(output).not.toContain("s3cret");
});
