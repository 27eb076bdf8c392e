import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { FatalError } from "../../src/runtime/errors.ts";
import { migrate, SCHEMA_VERSION } from "../../src/store/migrate.ts";
import { readBlockEvents } from "../../src/store/read/blocks.ts";
import { Session } from "../../src/store/session.ts";
import * as chains from "../support/chains.ts";
import { checkpointOf, contentsOf, createDatabase } from "../support/database.ts";
import { proxyDatabase } from "../support/database-proxy.ts";
import { startApi, startTail } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

const { blocksOf, busyChain, chainWith, cleanContents, databaseWith, openWriter, recordedChain, transfer } = chains;

test("stored events read back as they were decoded, and the view names them alike", async () => {
  const chain = await recordedChain();
  const database = await databaseWith(chain);
  const events = blocksOf(chain).flatMap((block) => block.events);
  expect(await readBlockEvents(database.sql, { first: 1, last: 321 })).toEqual(events);
  const named = ({ account, role, op_type, amount, counterparty }) => [account, role, op_type, amount, counterparty];
  expect((await contentsOf(database)).events.map(named)).toEqual(events.map(named));
});

test("any split into batches, in any order, overlapping, by racing writers, stores the same", async () => {
  const chain = await recordedChain();
  const clean = await cleanContents(chain);
  const cuts = fc.uniqueArray(fc.integer({ min: 2, max: 321 }), { maxLength: 25 });
  const property = fc.asyncProperty(cuts, fc.nat(30), async (starts, overlap) => {
    const database = await createDatabase();
    const writers = [await openWriter(database, chain), await openWriter(database, chain)];
    const endOf = (first) => Math.min(321, ...starts.filter((next) => next > first).map((next) => next - 1 + overlap));
    const batches = [...starts, 1].map((first) => blocksOf(chain, first, endOf(first)));
    const written = await Promise.all([
      ...batches.map((batch) => writers[0].write(batch)),
      ...batches.toReversed().map((batch) => writers[1].write(batch)),
    ]);
    expect(await contentsOf(database)).toEqual(clean);
    expect(written.reduce((count, { blocks }) => count + blocks, 0)).toBe(321);
  });
  await fc.assert(property, { numRuns: 10 });
});

test("memos and amounts come back exactly", async () => {
  const memos = ["a\0b", "\t", "line\r\nline", "\\", "\\N", "\n\\.\n", "\u2028", "\uFEFF🚀", "", "x".repeat(70_000)];
  memos.push(...(await fc.sample(fc.string({ unit: "binary" }), { numRuns: 100 })));
  const amounts = ["0.000", "0.001", "9999.999", "10000.000", "999999999999999999999999.999"];
  const sent = memos.map((memo, index) => ({ memo, amount: amounts[index % amounts.length] }));
  const transactions = sent.map(({ memo, amount }) => [transfer("alice", "bob", amount, memo)]);
  const api = await startApi(await databaseWith(chainWith(1, { 1: { transactions } })));
  expect((await api.history({ account: "bob" })).reverse()).toMatchObject(sent);
});

test("a COPY whose last row is rejected rolls back promptly, again and again, and loses no connection", async () => {
  const chain = busyChain(40);
  const database = await createDatabase();
  const writer = await openWriter(database, chain);
  await writer.append(blocksOf(chain, 1, 20), 0);
  const before = await contentsOf(database);
  const blocks = blocksOf(chain, 21, 40);
  const { block_num, block_seq } = blocks.flatMap((block) => block.events).at(-1);
  await database.sql.unsafe(
    `alter table wallet_operation_events add constraint trap check (position <> position_of(${block_num}, ${block_seq}))`,
  );
  for (let attempt = 0; attempt < 15; attempt++) {
    expect((await rejection(writer.append(blocks, 20))).message).toContain('check constraint "trap"');
  }
  expect(await contentsOf(database)).toEqual(before);
  expect(await checkpointOf(database)).toBe(20);
  await database.sql`alter table wallet_operation_events drop constraint trap`;
  await writer.append(blocks, 20);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
  const connections = () =>
    database.sql`select from pg_stat_activity where datname = ${database.name} and usename = 'wallet_writer'`;
  await until(async () => (await connections()).length === 1);
});

test.each(["cut", "silent"])("a connection that is %s in mid-COPY is replaced, and nothing is lost", async (how) => {
  const database = await proxyDatabase(await createDatabase());
  database.state.onClientData = (chunk, pair) => {
    if (!chunk.includes("PGCOPY")) return;
    database.state.onClientData = undefined;
    if (how === "cut") pair.cut();
    else pair.silent = true;
  };
  const chain = busyChain(150);
  const tail = startTail(database, chains.startNode(chain), { INDEXER_DATABASE_TIMEOUT_MS: "1000" });
  await tail.reach(150);
  expect(tail.logged(/database is unreachable/).length).toBeGreaterThan(0);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("migrations run once, however many start together", async () => {
  const { writer } = await createDatabase({ template: "unmigrated" });
  const applied = await Promise.all([migrate(writer), migrate(writer), migrate(writer)]);
  expect(applied.sort()).toEqual([0, 0, SCHEMA_VERSION]);
});

test("a schema newer than the program is refused by the tail, the API and a writer that is running", async () => {
  const chain = busyChain(5);
  const database = await createDatabase();
  const writer = await openWriter(database, chain);
  await database.sql`insert into schema_version (version) values (${SCHEMA_VERSION + 1})`;
  const errors = [
    await startTail(database, chains.startNode(chain)).ended,
    await rejection(startApi(database)),
    await rejection(writer.write(blocksOf(chain))),
  ];
  for (const error of errors) {
    expect(error).toBeInstanceOf(FatalError);
    expect(error.message).toContain("newer than this program");
  }
});

test("a writer commits durably, whatever the database's default", async () => {
  const database = await createDatabase();
  await database.sql.unsafe(`alter database ${database.name} set synchronous_commit = off`);
  await using session = new Session(database.writer, 5000);
  expect(await session.run((sql) => sql`show synchronous_commit`.values())).toEqual([["on"]]);
});
