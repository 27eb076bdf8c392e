import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, connect as dial } from "node:net";
import { join } from "node:path";
import { joinCluster } from "../../src/embedded-postgres/cluster.ts";
import { OP_TYPES } from "../../src/events/operations.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { loadRecording } from "../../src/simulator/recording.ts";
import { openPool } from "../../src/store/connection.ts";
import { migrate, readSchemaVersion, SCHEMA_VERSION } from "../../src/store/migrate.ts";
import { provisionDatabase } from "../../src/store/roles.ts";
import { HistoryVerifier, WalletHistoryClient } from "../fixtures/schema-2/client.js";
import { databaseWith, fixture, startNode } from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { runCommand, startCommand } from "../support/commands.ts";
import { contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { holdMigration } from "../support/held-migration.ts";
import { checkpointsOf, seal } from "../support/operators.ts";
import { jsonRpc, startApi, startTail } from "../support/services.ts";
import { recordingLog, rejection, until } from "../support/tools.ts";
import { openStream } from "../support/v2.ts";
import { readStream, readView, SEAL_ENV, scenarioChain } from "./scenario.ts";

const unpack = (name) => Buffer.from(Bun.gunzipSync(readFileSync(fixture(`schema-2/${name}.gz`)))).toString();
const released = JSON.parse(unpack("answers.json"));

function connect(address) {
  const sql = openPool(address, { max: 1, session: {} });
  afterTest(() => sql.end({ timeout: 0 }));
  return sql;
}

async function restore(writer) {
  const sql = connect(writer);
  await sql.unsafe(unpack("dump.sql"));
  await sql.end();
}

async function releasedDatabase() {
  const database = await createDatabase({ template: "unmigrated" });
  await restore(database.writer);
  return database;
}

const upgrade = (database, timeoutMs = 0) => migrate(database.writer, timeoutMs, recordingLog());

function keyEnv() {
  const file = join(temporaryDirectory(), "key");
  writeFileSync(file, released.key);
  return { ...SEAL_ENV, PROOF_KEY_FILE: file };
}

async function expectReleasedAnswers(api) {
  expect(released.calls.some(({ params }) => params.cursor)).toBe(true);
  for (const { method, params, result } of released.calls) expect(await api.call(method, params)).toMatchObject(result);
}

test("the released database migrates with no node, and gives the released answers, to the released client too", async () => {
  const database = await releasedDatabase();
  expect(await runsOf(database)).toEqual([
    [1, 600],
    [701, 750],
  ]);
  const { code, output } = await runCommand(["migrate"], database.env);
  expect(output).toMatch(/from schema 2 .* free disk/);
  expect(code).toBe(0);

  const reader = connect(database.reader);
  expect(await readView(reader)).toEqual(released.view);
  expect((await reader`select distinct op_type from wallet_events`.values()).flat().sort()).toEqual(
    [...OP_TYPES].sort(),
  );
  expect(await reader`select from summed_streams`).toHaveLength(1);
  expect(await reader`select from reversible_blocks`).toHaveLength(10);
  const unreadable = await reader`
    select relname from pg_class
    where relnamespace = 'public'::regnamespace and relkind in ('r', 'v') and not has_table_privilege(oid, 'select')`;
  expect([...unreadable]).toEqual([]);
  expect(await checkpointsOf(database)).toEqual(released.checkpoints);

  const api = await startApi(database, SEAL_ENV);
  await expectReleasedAnswers(api);
  const { frames } = released;
  const stream = (headers) => readStream({ openStream, until }, api, headers, frames.at(-1).id);
  const events = frames.map(({ event }) => ({ event }));
  expect(await stream({})).toMatchObject(events);
  const cut = frames.findIndex(({ id }) => id.endsWith("-1"));
  expect(await stream({ "last-event-id": frames[cut - 1].id })).toMatchObject(events.slice(cut));

  const carol = { account: "carol", op_types: OP_TYPES };
  const pages = released.calls.filter(({ params }) => params.account === "carol" && params.op_types);
  expect(await Array.fromAsync(new WalletHistoryClient({ indexerUrl: api.url }).history(carol))).toMatchObject(
    pages.flatMap(({ result }) => result.items),
  );
  const { publicKey, height } = released.checkpoints.at(-1);
  for (const account of ["alice", "bob", "carol"]) {
    const verified = await new HistoryVerifier({ urls: [api.url], trustedKeys: [publicKey] }).account(account);
    const events = await api.history({ account, op_types: OP_TYPES });
    expect(await Array.fromAsync(verified.events())).toMatchObject(
      events.map(({ block_num, block_seq, memo }) => ({ block_num, block_seq, memo, verified: block_num <= height })),
    );
  }
});

test("indexing goes on through a fork and the gap, and sealing to the roots of a clean run", async () => {
  const [database, env] = [await releasedDatabase(), keyEnv()];
  const chain = scenarioChain(SimulatedChain, await loadRecording(), 800, 0);
  chain.fork(595);
  await upgrade(database);
  const tail = startTail(database, startNode(chain));
  await tail.reach(800);
  await tail.stop();
  const clean = await databaseWith(chain);
  expect(await contentsOf(database)).toEqual(await contentsOf(clean));
  await Promise.all([seal(database, env), seal(clean, env)]);
  const checkpoints = await checkpointsOf(database);
  expect(checkpoints).toContainEqual(released.checkpoints.at(-1));
  expect(checkpoints.at(-1)).toMatchObject({ ...(await checkpointsOf(clean)).at(-1), height: 800 });
});

test("status and export leave an embedded database as it is, and the API migrates it", async () => {
  const env = { WALLET_DATA_DIR: temporaryDirectory() };
  const cluster = await joinCluster({ dataDirectory: env.WALLET_DATA_DIR, mayInstall: true, log: recordingLog().log });
  afterTest(() => cluster.leave());
  const server = { path: join(cluster.socketDirectory, ".s.PGSQL.5432"), database: "wallet" };
  await provisionDatabase({ ...server, user: "postgres" }, "wallet");
  const writer = { ...server, user: "wallet_writer" };
  await restore(writer);
  for (const args of [["status"], ["export", "--account", "alice"]]) {
    expect(await runCommand(args, env)).toMatchObject({
      code: 1,
      output: expect.stringMatching(/version 2.*run migrate/),
    });
  }
  expect(await readSchemaVersion(connect(writer))).toBe(2);
  await expectReleasedAnswers(jsonRpc(await startCommand(["api"], env).apiUrl()));
});

test("kill -9 in mid-migration leaves the released database, and the next run migrates it", async () => {
  const database = await releasedDatabase();
  const hold = await holdMigration(database);
  const first = startCommand(["migrate"], database.env);
  await hold.reached();
  await first.kill("SIGKILL");
  expect(await readView(database.sql)).toEqual(released.view);
  expect(await readSchemaVersion(database.sql)).toBe(2);
  await hold.release();
  expect(await upgrade(database)).toBe(SCHEMA_VERSION - 2);
  expect(await readView(database.sql)).toEqual(released.view);
});

test("a migration outlasts its deadline while the server works, and a second process waits for it", async () => {
  const database = await releasedDatabase();
  const hold = await holdMigration(database);
  const first = upgrade(database, 2000);
  await hold.reached();
  const second = recordingLog();
  // It says that it waits after 3 seconds, which is past the first one's deadline.
  const waiting = migrate(database.writer, 0, second);
  await until(() => second.logged(/waiting for another/).length);
  await hold.release();
  expect(await Promise.all([first, waiting])).toEqual([SCHEMA_VERSION - 2, 0]);
});

test("a connection that goes silent in mid-migration is noticed", async () => {
  const database = await releasedDatabase();
  const hold = await holdMigration(database);
  const links = [];
  const proxy = createServer((client) => {
    const server = dial(database.writer.path);
    for (const socket of [client, server]) socket.on("error", () => {});
    client.pipe(server).pipe(client);
    links.push({ client, server });
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  afterTest(() => {
    for (const socket of links.flatMap(Object.values)) socket.destroy();
    proxy.close();
  });
  const { path: _, ...login } = database.writer;
  const failure = rejection(upgrade({ writer: { ...login, host: "127.0.0.1", port: proxy.address().port } }, 2000));
  await hold.reached();
  links[0].server.unpipe();
  await hold.release();
  expect((await failure).message).toMatch(/no answer within 2000 ms/);
});

test("an operator's views and grants are kept, and a view on a replaced table is named", async () => {
  const database = await releasedDatabase();
  const { sql } = database;
  await sql.unsafe(`
    create view mine as select account, memo, amount from wallet_events;
    create view raw as select block_num from wallet_operation_events;
    grant select on wallet_events, wallet_operation_events to pg_monitor`);
  expect((await rejection(upgrade(database))).message).toMatch(
    /nothing was changed: view raw depends on table wallet_operation_events/,
  );
  expect(await readSchemaVersion(sql)).toBe(2);
  await sql`drop view raw`;
  await upgrade(database);
  expect(await sql`select * from mine`).toHaveLength(released.view.rows.length);
  for (const table of ["wallet_events", "wallet_operation_events"]) {
    expect((await sql`select has_table_privilege('pg_monitor', ${table}, 'select') as kept`)[0].kept).toBe(true);
  }
});
