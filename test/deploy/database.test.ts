import { expect, test } from "bun:test";
import { join } from "node:path";
import { migrate } from "../../src/store/migrate.ts";
import { busyChain, cleanContents, startNode } from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { ROOT, runCommand, spawnProcess, startCommand } from "../support/commands.ts";
import { contentsOf, createDatabase } from "../support/database.ts";
import { ownedDirectory, PASSWORDS, startPostgres, startStandby } from "../support/servers.ts";
import { jsonRpc, startBackfill } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

const chain = busyChain(300);
const envOf = (server, more = {}) => ({
  ...PASSWORDS,
  DB_BIND_PORT: server.port,
  BLURT_RPC_URL: startNode(chain).url,
  ...more,
});

test("the reader cannot write, the writer has no cluster powers, and the reader sees later tables", async () => {
  const server = await startPostgres();
  expect((await server.provision({})).stderr).toContain("set WALLET_WRITER_PASSWORD");
  await server.provision(PASSWORDS);
  await runCommand(["backfill"], envOf(server));
  const [writer, reader] = [
    server.connect("wallet_writer", "writer-secret"),
    server.connect("wallet_api_reader", "reader-secret"),
  ];
  await reader`set default_transaction_read_only = off`;
  for (const statement of [
    "delete from wallet_operation_events",
    "update indexer_state set checkpoint = 1",
    "create table t ()",
    "create temp table t ()",
    "set role wallet_writer",
  ]) {
    expect((await rejection(reader.unsafe(statement))).code).toBe("42501");
  }
  for (const statement of [
    "create role r",
    "create database d",
    "alter system set work_mem = 64",
    "select pg_read_file('PG_VERSION')",
    "select * from pg_authid",
    "alter role wallet_api_reader password 'x'",
  ]) {
    expect((await rejection(writer.unsafe(statement))).code).toBe("42501");
  }
  await writer`create table later as select 1 as one`;
  expect(await reader`select one from later`).toEqual([{ one: 1 }]);
});

test("a database that a superuser made is moved to the roles, and any password works", async () => {
  const server = await startPostgres();
  await migrate({ host: "127.0.0.1", port: Number(server.port), database: "wallet", user: "postgres" });
  for (const password of [` p@ss:/?#%41'"\\$x\`;\n`, "pässwörd ﬁ\u00a0\u00ad密", "ﬁ🔑"]) {
    const passwords = { WALLET_WRITER_PASSWORD: password, WALLET_API_READER_PASSWORD: `${password}2` };
    expect((await server.provision(passwords)).code).toBe(0);
    expect((await runCommand(["migrate"], envOf(server, passwords))).output).toContain("up to date");
    const API_DATABASE_URL = `postgres://wallet_api_reader:${encodeURIComponent(`${password}2`)}@127.0.0.1:${server.port}/wallet`;
    expect((await runCommand(["status"], { API_DATABASE_URL })).code).toBe(0);
  }
  await server.provision(PASSWORDS);
  expect((await runCommand(["backfill"], envOf(server))).code).toBe(0);
  expect((await runCommand(["migrate"], envOf(server, { WALLET_WRITER_PASSWORD: "wrong" }))).stderr).toContain(
    "password authentication failed",
  );
});

test("the API serves from a hot standby, and follows its primary", async () => {
  const primary = await startPostgres();
  await primary.provision(PASSWORDS);
  await runCommand(["backfill"], envOf(primary, { BACKFILL_END_BLOCK: "100" }));
  const standby = await startStandby(primary);
  const api = jsonRpc(await startCommand(["api"], envOf(standby)).apiUrl());
  expect((await standby.connect("postgres")`select pg_is_in_recovery() as standby`)[0].standby).toBe(true);
  expect((await api.call("get_status")).indexed_block).toBe(100);
  await runCommand(["backfill"], envOf(primary));
  await until(async () => (await api.call("get_status")).indexed_block === 300);
  const direct = jsonRpc(await startCommand(["api"], envOf(primary)).apiUrl());
  for (const method of ["get_wallet_history", "get_reward_totals"]) {
    expect(await api.call(method, { account: "user-1" })).toEqual(await direct.call(method, { account: "user-1" }));
  }
});

test("the runbook's backup restores on another server, and indexing goes on from it", async () => {
  const runbook = await Bun.file(join(ROOT, "docs/runbook.md")).text();
  const cwd = temporaryDirectory();
  const follow = (tool, server) => {
    const [line] = new RegExp(`^${tool} .*`, "m").exec(runbook);
    const env = { PATH: `${server.binDirectory}:${process.env.PATH}`, PGHOST: "127.0.0.1", PGPORT: server.port };
    return spawnProcess(["sh", "-c", line], env, { cwd }).finished();
  };
  const [old, fresh] = [await startPostgres(), await startPostgres()];
  for (const server of [old, fresh]) await server.provision(PASSWORDS);
  await runCommand(["backfill"], envOf(old, { BACKFILL_END_BLOCK: "200" }));
  expect((await follow("pg_dump", old)).code).toBe(0);
  expect(await follow("pg_restore", fresh)).toMatchObject({ code: 0, stderr: "" });
  expect((await runCommand(["status"], envOf(fresh))).stdout).toContain("blocks 1-200");
  expect((await runCommand(["backfill"], envOf(fresh))).code).toBe(0);
  expect(await contentsOf({ sql: fresh.connect("postgres") })).toEqual(await cleanContents(chain));
});

test.each(["SIGKILL", "SIGSTOP"])("%s in the middle of a migration holds nobody up for good", async (signal) => {
  const database = await createDatabase({ template: "unmigrated" });
  await database.sql.unsafe(`
    create function slow() returns event_trigger language plpgsql as 'begin perform pg_sleep(0.1); end';
    create event trigger slow on ddl_command_end when tag in ('CREATE TABLE') execute function slow()`);
  const first = startCommand(["migrate"], database.env);
  await until(
    async () =>
      (await database.sql`select from pg_stat_activity where wait_event = 'PgSleep' and query ~ 'indexer_state'`)
        .length,
  );
  first.child.kill(signal);
  expect(await startBackfill(database, startNode(chain)).ended).toBeUndefined();
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

const mountable = () =>
  Bun.spawnSync(["sh", "-c", 'd=$(mktemp -d); mount -t tmpfs tmpfs "$d" && umount "$d"; s=$?; rmdir "$d"; exit $s'])
    .success;

test.skipIf(!mountable())(
  "a disk that really fills is one log line, and the load goes on once there is room",
  async () => {
    const disk = ownedDirectory();
    await Bun.$`mount -t tmpfs -o size=8m,mode=700,uid=$(stat -c %u ${disk}) tmpfs ${disk}`;
    afterTest(() => Bun.$`umount -l ${disk}`);
    const server = await startPostgres();
    const sql = server.connect("postgres");
    await server.provision(PASSWORDS);
    await runCommand(["migrate"], envOf(server));
    await sql.unsafe(`create tablespace small location '${disk}'`);
    await sql`alter table wallet_operation_events set tablespace small`;
    await Bun.$`cat /dev/zero > ${disk}/filler`.nothrow().quiet();
    const loader = startCommand(["backfill"], envOf(server));
    await loader.waitFor(/No space left on device/);
    await Bun.$`rm ${disk}/filler`;
    expect((await loader.finished()).code).toBe(0);
    expect(await contentsOf({ sql })).toEqual(await cleanContents(chain));
  },
);
