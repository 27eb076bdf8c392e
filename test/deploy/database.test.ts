import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { findPostgres } from "../../src/embedded-postgres/binaries.ts";
import { openPool } from "../../src/store/connection.ts";
import { migrate } from "../../src/store/migrate.ts";
import { busyChain, cleanContents, startNode } from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { messagesIn, runCommand, spawnProcess, startCommand } from "../support/commands.ts";
import { contentsOf, createDatabase } from "../support/database.ts";
import { documentedCommands } from "../support/database-docs.ts";
import { ownedDirectory, PASSWORDS, startPostgres, startStandby } from "../support/servers.ts";
import { jsonRpc, startBackfill } from "../support/services.ts";
import { freePort, recordingLog, rejection, until } from "../support/tools.ts";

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

async function follow(text, { binDirectory }, env, cwd, user = "postgres") {
  const commands = (await documentedCommands(text)).replace("-U postgres", `-U ${user}`);
  return spawnProcess(
    ["sh", "-c", commands],
    { PATH: `${binDirectory}:${process.env.PATH}`, ...env },
    { cwd },
  ).finished();
}

async function backUpAndRestore(old, fresh, user = "postgres") {
  const cwd = temporaryDirectory();
  const on = (server, text) =>
    follow(text, server, { PGHOST: "127.0.0.1", PGPORT: server.port, PGPASSWORD: OWNER.PGPASSWORD }, cwd, user);
  await runCommand(["backfill"], envOf(old, { BACKFILL_END_BLOCK: "200" }));
  expect((await on(old, "pg_dump -U")).code).toBe(0);
  expect(await on(fresh, "pg_restore -U")).toMatchObject({ code: 0, stderr: "" });
  expect((await runCommand(["status"], envOf(fresh))).stdout).toContain("blocks 1-200");
  expect((await runCommand(["backfill"], envOf(fresh))).code).toBe(0);
  expect(await contentsOf({ sql: fresh.connect("postgres") })).toEqual(await cleanContents(chain));
}

test("the documented backup restores on another server, and indexing goes on from it", async () => {
  const [old, fresh] = [await startPostgres(), await startPostgres()];
  for (const server of [old, fresh]) await server.provision(PASSWORDS);
  await backUpAndRestore(old, fresh);
});

const OWNER = { PGUSER: "administrator", PGPASSWORD: "administrator-secret" };

async function startManagedPostgres(programs) {
  const server = await startPostgres({ programs, settings: { log_statement: "all" } });
  await server.connect("postgres").unsafe(`
    create role administrator login createrole createdb password '${OWNER.PGPASSWORD}';
    alter database wallet owner to administrator`);
  return server;
}

// The rules for roles changed in PostgreSQL 16, so CI names a second server's programs.
for (const [which, programs] of [
  ["the machine's", undefined],
  ["a newer", process.env.TEST_NEWER_POSTGRES],
]) {
  test.skipIf(which === "a newer" && !programs)(
    `on ${which} server, an owner without superuser provisions, dumps and restores, and no password is logged`,
    async () => {
      const [old, fresh] = [await startManagedPostgres(programs), await startManagedPostgres(programs)];
      await migrate({ url: `postgres://administrator:${OWNER.PGPASSWORD}@127.0.0.1:${old.port}/wallet` });
      const earlier = { WALLET_WRITER_PASSWORD: "earlier", WALLET_API_READER_PASSWORD: "earlier" };
      for (const [server, passwords] of [
        [old, earlier],
        [old, PASSWORDS],
        [fresh, PASSWORDS],
      ]) {
        expect(await server.provision({ ...OWNER, ...passwords })).toMatchObject({ code: 0, stderr: "" });
      }
      const log = await Bun.file(old.logFile).text();
      expect(log).toContain("alter default privileges");
      expect(log).not.toMatch(new RegExp(`writer-secret|${Buffer.from("writer-secret").toString("hex")}`));
      await backUpAndRestore(old, fresh, "administrator");
      const reader = fresh.connect("wallet_api_reader", "reader-secret");
      await reader`set default_transaction_read_only = off`;
      expect((await rejection(reader`delete from wallet_operation_events`)).code).toBe("42501");
    },
  );
}

test("provisioning takes away the powers of roles that already exist", async () => {
  const server = await startPostgres();
  const sql = server.connect("postgres");
  await sql`create role wallet_writer superuser createdb createrole replication bypassrls`;
  await server.provision(PASSWORDS);
  const powers = await sql`
    select rolcanlogin, rolsuper or rolcreatedb or rolcreaterole or rolreplication or rolbypassrls
    from pg_roles where rolname = 'wallet_writer'`.values();
  expect(powers).toEqual([[true, false]]);
});

test("the documented backup of the embedded database restores, and a damaged dump deletes nothing", async () => {
  const [cwd, env] = [temporaryDirectory(), { BLURT_RPC_URL: startNode(chain).url }];
  const programs = { binDirectory: await findPostgres({ mayInstall: false, log: recordingLog().log }) };
  await runCommand(["backfill"], { ...env, BACKFILL_END_BLOCK: "200" }, cwd);
  const api = jsonRpc(await startCommand(["api"], env, cwd).apiUrl());
  const indexedBlock = () =>
    until(() =>
      api.call("get_status").then(
        (status) => status.indexed_block,
        () => 0,
      ),
    );
  expect((await follow("pg_dump -h", programs, {}, cwd)).code).toBe(0);
  await runCommand(["backfill"], { ...env, BACKFILL_END_BLOCK: "250" }, cwd);

  const dump = await Bun.file(join(cwd, "wallet.dump")).bytes();
  await Bun.write(join(cwd, "wallet.dump"), dump.subarray(0, -2000));
  expect((await follow("dropdb", programs, {}, cwd)).code).toBe(1);
  expect(await indexedBlock()).toBe(250);

  await Bun.write(join(cwd, "wallet.dump"), dump);
  expect(await follow("dropdb", programs, {}, cwd)).toMatchObject({ code: 0, stderr: "" });
  expect(await indexedBlock()).toBe(200);
  expect((await runCommand(["backfill"], env, cwd)).code).toBe(0);
  const address = { path: join(cwd, ".data/postgres/.s.PGSQL.5432"), user: "postgres", database: "wallet" };
  await using sql = openPool(address, { max: 1, session: {} });
  expect(await contentsOf({ sql })).toEqual(await cleanContents(chain));
});

test("a command that reads creates no database, and points to the demo's", async () => {
  const cwd = temporaryDirectory();
  const nowhere = `http://127.0.0.1:${freePort()}`;
  const refusals = async (pattern) => {
    for (const command of [
      ["status"],
      ["export", "--format", "events", "alice"],
      ["audit"],
      ["audit", "--peer", nowhere],
    ]) {
      const { code, output } = await runCommand(command, { BLURT_RPC_URL: nowhere }, cwd);
      expect([code, messagesIn(output)]).toEqual([1, [expect.stringMatching(pattern)]]);
    }
  };
  await refusals(/there is no database in .*run start or backfill/);
  expect(readdirSync(cwd)).toEqual([]);
  await runCommand(["migrate"], { WALLET_DATA_DIR: ".data/demo" }, cwd);
  await refusals(/set WALLET_DATA_DIR=\S*\.data\/demo$/);
  expect(readdirSync(join(cwd, ".data"))).toEqual(["demo"]);
  expect((await runCommand(["status"], { WALLET_DATA_DIR: ".data/demo" }, cwd)).stdout).toContain("nothing yet");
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
