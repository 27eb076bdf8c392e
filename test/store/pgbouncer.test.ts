import { describe, expect, test } from "bun:test";
import { Reader } from "../../src/store/read/reader.ts";
import { Session } from "../../src/store/session.ts";
import { busyChain, cleanContents, startNode } from "../support/chains.ts";
import { messagesIn, runCommand, startCommand } from "../support/commands.ts";
import { contentsOf } from "../support/database.ts";
import { PASSWORDS, PGBOUNCER, startPgBouncer, startPostgres } from "../support/servers.ts";
import { jsonRpc } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

const chain = busyChain(200);

async function pooled(lines = []) {
  const server = await startPostgres();
  await server.provision(PASSWORDS);
  const { port } = await startPgBouncer(server, lines);
  const url = (login) => ({ url: `postgres://${login}@127.0.0.1:${port}/wallet` });
  return {
    sql: server.connect("postgres"),
    env: { ...PASSWORDS, DB_BIND_PORT: port, BLURT_RPC_URL: startNode(chain).url },
    writer: url("wallet_writer:writer-secret"),
    reader: url("wallet_api_reader:reader-secret"),
  };
}

const settingsOf = async (sql) => Object.fromEntries(await sql`select name, setting from pg_settings`.values());

describe.skipIf(!PGBOUNCER)("behind PgBouncer", () => {
  test("with its default settings, history is loaded, followed and served", async () => {
    const database = await pooled();
    expect((await runCommand(["backfill"], { ...database.env, BACKFILL_END_BLOCK: "100" })).code).toBe(0);
    const start = startCommand(["start"], database.env);
    const api = jsonRpc(await start.apiUrl());
    await until(async () => (await api.call("get_status")).indexed_block === 200);
    expect(await contentsOf(database)).toEqual(await cleanContents(chain));
    expect(start.output()).not.toContain('"level":"error"');
    const { code, output } = await runCommand(["indexer"], { ...database.env, WALLET_WRITER_PASSWORD: "wrong" });
    expect([code, messagesIn(output).at(-1)]).toEqual([1, expect.stringContaining("authentication failed")]);
  });

  test("every timeout is in force, on each connection and after a lost one", async () => {
    const database = await pooled();
    await runCommand(["migrate"], database.env);
    await using session = new Session(database.writer, 4000);
    await using reader = new Reader(database.reader, { maxConnections: 4, statementTimeoutMs: 700 });
    for (let round = 0; round < 2; round++) {
      expect(await until(() => session.run(settingsOf).catch(() => false))).toMatchObject({
        application_name: "wallet-writer",
        lock_timeout: "2000",
        idle_in_transaction_session_timeout: "15000",
        jit: "off",
        TimeZone: "UTC",
      });
      const readAll = () => Promise.all([1, 2, 3, 4].map(() => reader.snapshot(settingsOf)));
      for (const settings of await until(() => readAll().catch(() => false))) {
        expect(settings).toMatchObject({ statement_timeout: "700", enable_seqscan: "off" });
      }
      await database.sql`select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename ~ '^wallet'`;
    }
    await until(() => reader.snapshot(settingsOf).catch(() => false));
    expect((await rejection(reader.snapshot((sql) => sql`select pg_sleep(30)`))).message).toContain(
      "statement timeout",
    );
  });

  test.each([
    ["pool_mode = transaction"],
    ["pool_mode = transaction\nserver_round_robin = 1"],
    ["pool_mode = statement"],
  ])("%j is refused in one line", async (line) => {
    const { env } = await pooled([line]);
    for (const command of ["start", "backfill", "api", "status"]) {
      const { code, stderr } = await runCommand([command], env);
      expect([code, messagesIn(stderr)]).toEqual([1, [expect.stringContaining("set pool_mode = session")]]);
    }
  });
});
