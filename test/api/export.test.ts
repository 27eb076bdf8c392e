import { expect, test } from "bun:test";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { connect } from "node:net";
import { parse } from "csv-parse/sync";
import { EventExport } from "../../src/queries/history/export.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { Reader } from "../../src/store/read/reader.ts";
import { blocksOf, chainWith, curation, databaseWith, openWriter, recordedChain, transfer } from "../support/chains.ts";
import { afterTest, disposeAfterTest, temporaryDirectory } from "../support/cleanup.ts";
import { runCommand } from "../support/commands.ts";
import { ALL_TYPES, RECORDED_ACCOUNTS } from "../support/oracle.ts";
import { startApi as startStrictApi } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

// These chains end years ago. What an index that is behind refuses is in completeness.test.ts.
const PARTIAL = { WALLET_API_ALLOW_PARTIAL: "true" };
const startApi = (database, env = {}) => startStrictApi(database, { ...PARTIAL, ...env });
const rowsIn = (text) => parse(text, { columns: true, bom: true });
const download = async (api, query) =>
  rowsIn(await (await fetch(`${api.url}/export.csv?format=events&${query}`)).text());
const long = (head) =>
  new SimulatedChain({
    head,
    content: () => ({
      virtual: Array(100).fill(["curation_reward", { ...curation("ann")[1], comment_permlink: "x".repeat(250) }]),
    }),
  });

test("the rows are the account's events, with no other column, and the last is marked", async () => {
  const api = await startApi(await databaseWith(await recordedChain()));
  for (const account of RECORDED_ACCOUNTS) {
    const [rows, events] = [
      await download(api, `account=${account}`),
      await api.history({ account, op_types: ALL_TYPES }),
    ];
    expect(rows).toHaveLength(events.length);
    for (const [index, { id: _, ...event }] of events.entries()) {
      const cells = Object.fromEntries(Object.entries(event).map(([field, value]) => [field, `${value ?? ""}`]));
      expect(rows[index]).toEqual({
        ...cells,
        memo: expect.any(String),
        last_row: index === events.length - 1 ? "true" : "",
      });
    }
  }
});

test("a memo never starts a cell as a formula, and is otherwise kept", async () => {
  const memos = {
    "=1+1": "'=1+1",
    " @SUM(A1)": "' @SUM(A1)",
    "-2": "'-2",
    "\t=1": "\t'=1",
    "a;+1": "a;'+1",
    'é, "b"\r\nc=d': 'é, "b"\r\nc=d',
    "a\0b": "a␀b",
  };
  const transactions = Object.keys(memos).map((memo) => [transfer("ann", "bob", "123456789012345678901.001", memo)]);
  const api = await startApi(await databaseWith(chainWith(1, { 1: { transactions } })));
  const bytes = await (await fetch(`${api.url}/export.csv?format=events&account=ann`)).bytes();
  const rows = rowsIn(Buffer.from(bytes)).reverse();
  expect([...bytes.subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
  expect(rows.map((row) => row.memo)).toEqual(Object.values(memos));
  expect(rows[0].amount).toBe("123456789012345678901.001");
});

test("filters apply, and a bad or unanswerable request gets an error and no file", async () => {
  const api = await startStrictApi(await databaseWith(await recordedChain(), [[60, 321]]));
  const filter = {
    account: "alice",
    from: "2020-07-05T02:00:00+02:00",
    to: "2020-08-10",
    op_types: ["author_reward", "transfer"],
  };
  expect(
    await download(
      api,
      `account=Alice&from=${filter.from}&to=${filter.to}&counterparty=&op_types=author_reward,transfer`,
    ),
  ).toHaveLength((await api.history(filter)).length);
  for (const [query, status] of [
    ["account=alice", 503],
    ["", 400],
    ["account=alice&form=1", 400],
    ["account=alice&from=2020-02-30", 400],
  ]) {
    const response = await fetch(`${api.url}/export.csv?format=events&${query}`);
    expect([response.status, response.headers.has("content-disposition")]).toEqual([status, false]);
  }
  expect((await fetch(`${api.url}/export.csv?format=events&account=bob`, { method: "HEAD" })).status).toBe(405);
});

test("a slow reader holds no connection, gets one fixed window, and takes a place until it leaves", async () => {
  const database = await databaseWith(long(1000));
  const api = await startApi(database, { WALLET_API_MAX_STREAMS_PER_CLIENT: "1" });
  const socket = connect(Number(new URL(api.url).port), "127.0.0.1").pause();
  afterTest(() => socket.destroy());
  socket.write("GET /export.csv?format=events&account=ann HTTP/1.1\r\nhost: test\r\n\r\n");
  await once(socket, "readable");
  await until(
    async () =>
      (
        await database.sql`select bool_and(state = 'idle' and state_change < now() - interval '1 s') as idle from pg_stat_activity where datname = ${database.name} and application_name = 'wallet-api'`
      )[0].idle,
  );
  // Still open, so the server has stopped reading and has not buffered the rest.
  expect((await fetch(`${api.url}/export.csv?format=events&account=bob`)).status).toBe(429);
  socket.destroy();
  const response = await until(async () =>
    fetch(`${api.url}/export.csv?format=events&account=ann`).then((reply) => reply.ok && reply),
  );
  await (await openWriter(database, long(1))).write(blocksOf(long(1010), 1001));
  const lines = (await response.text()).split("\r\n");
  expect([lines.length, response.headers.get("x-indexed-block")]).toEqual([100_002, "1000"]);
});

test("a failure in mid-export breaks the download, and leaves the command no file", async () => {
  const database = await databaseWith(long(30));
  await database.sql.unsafe(`
    alter table wallet_operation_events enable row level security;
    create policy fails on wallet_operation_events using (1 / (block_at(position) - 5) is not null)`);
  const response = await fetch(`${(await startApi(database)).url}/export.csv?format=events&account=ann`).catch(
    (error) => error,
  );
  expect(response instanceof Error ? response : await rejection(response.text())).toBeInstanceOf(Error);
  const cwd = temporaryDirectory();
  expect(
    await runCommand(["export", "--format", "events", "ann", "-o", "ann.csv"], { ...database.env, ...PARTIAL }, cwd),
  ).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not complete"),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test("an export stops if its blocks are taken out of service", async () => {
  const database = await databaseWith(long(30));
  const reader = disposeAfterTest(new Reader(database.reader, { maxConnections: 1, statementTimeoutMs: 5000 }));
  const events = new EventExport(reader, { first: 1, last: 30 }, { account: "ann", types: ALL_TYPES });
  await events.read();
  await events.read();
  await database.sql`update block_runs set first_block = 5`;
  await database.sql`update indexer_state set revision = gen_random_uuid()`;
  expect((await rejection(events.read())).message).toContain("changed during the export");
});

test("the command writes the same CSV, to a pipe or a file", async () => {
  const [database, cwd] = [await databaseWith(long(25)), temporaryDirectory()];
  const served = await download(await startApi(database), "account=ann");
  expect(
    rowsIn(
      (await runCommand(["export", "--format", "events", "--account", "@Ann"], { ...database.env, ...PARTIAL })).stdout,
    ),
  ).toEqual(served);
  await runCommand(
    ["export", "--format", "events", "ann", "--output", "ann.csv"],
    { ...database.env, ...PARTIAL },
    cwd,
  );
  expect(rowsIn(await Bun.file(`${cwd}/ann.csv`).text())).toEqual(served);
});
