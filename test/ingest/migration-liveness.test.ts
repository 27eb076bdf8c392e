import { expect, test } from "bun:test";
import { join } from "node:path";
import { indexerCommand } from "../../src/cli/ingest/indexer.ts";
import { startCommand } from "../../src/cli/serve/start.ts";
import { joinCluster } from "../../src/embedded-postgres/cluster.ts";
import { Liveness } from "../../src/monitoring/liveness.ts";
import { openPool } from "../../src/store/connection.ts";
import { migrate } from "../../src/store/migrate.ts";
import { provisionDatabase } from "../../src/store/roles.ts";
import { busyChain, startNode } from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { createDatabase } from "../support/database.ts";
import { holdMigration } from "../support/held-migration.ts";
import { startService } from "../support/services.ts";
import { freePort, recordingLog, until } from "../support/tools.ts";

const MAX_STALL_MS = 200;
const external = () => createDatabase({ template: "unmigrated" });

async function embedded() {
  const env = { WALLET_DATA_DIR: temporaryDirectory() };
  const cluster = await joinCluster({ dataDirectory: env.WALLET_DATA_DIR, mayInstall: true, log: recordingLog().log });
  afterTest(() => cluster.leave());
  const server = { path: join(cluster.socketDirectory, ".s.PGSQL.5432"), database: "wallet" };
  await provisionDatabase({ ...server, user: "postgres" }, "wallet");
  const sql = openPool({ ...server, user: "postgres" }, { max: 1, session: {} });
  afterTest(() => sql.end({ timeout: 0 }));
  return { env, sql, writer: { ...server, user: "wallet_writer" } };
}

async function healthAt(url) {
  const reply = await fetch(url);
  return { status: reply.status, ...(await reply.json()) };
}

test.each([
  ["indexer", "its own migration", indexerCommand, external],
  ["indexer", "another's migration", indexerCommand, external],
  ["indexer", "its own migration of an embedded database", indexerCommand, embedded],
  ["start", "its own migration", startCommand, external],
  ["start", "another's migration", startCommand, external],
  ["start", "its own migration of an embedded database", startCommand, embedded],
])("%s is alive through %s, and can stall after it", async (_, which, command, open) => {
  const [database, address] = [await open(), `127.0.0.1:${freePort()}`];
  const hold = await holdMigration(database);
  const other = which.startsWith("another") && migrate(database.writer, 0, recordingLog());
  if (other) await hold.reached();
  const settings = { INDEXER_HEALTH_ADDR: address, INDEXER_HEALTH_MAX_STALL_MS: `${MAX_STALL_MS}` };
  startService({ ...database.env, ...settings, BLURT_RPC_URL: startNode(busyChain(5)).url }, command);
  const health = () => healthAt(`http://${address}`);
  await hold.reached();
  await until(async () => (await health()).migration);
  await Bun.sleep(2 * MAX_STALL_MS);
  const during = await health();
  await hold.release();
  await other;
  expect(during).toMatchObject({
    status: 200,
    ok: true,
    migration: other ? "waiting for another process to finish migrating the database" : "migrating the database",
  });
  const stalled = await until(() => health().then((now) => now.indexed_block === 5 && now.status === 503 && now));
  expect([stalled.problem, stalled.migration]).toEqual([expect.stringContaining("stalled"), undefined]);
});

test("a migration that fails is no progress", async () => {
  await using liveness = new Liveness({ host: "127.0.0.1", port: 0 }, MAX_STALL_MS);
  liveness.onMigration("migrating");
  await Bun.sleep(2 * MAX_STALL_MS);
  liveness.onMigration("failed");
  expect(await healthAt(liveness.url)).toMatchObject({ status: 503, problem: "stalled: the database is not ready" });
});
