import { expect, test } from "bun:test";
import { blocksAsked, rewriteOperations, stuckBody, withoutBlockApi } from "../../src/simulator/faults.ts";
import { WriteRefused } from "../../src/store/write/writer.ts";
import * as chains from "../support/chains.ts";
import { checkpointOf, contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { checkpointsOf, seal, sealEnv, unsigned } from "../support/operators.ts";
import { totalsOf } from "../support/oracle.ts";
import { startApi, startBackfill, startTail } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

const { blocksOf, busyChain, chainWith, cleanContents, databaseWith, openWriter, startNode, transfer } = chains;

const dropsTransfers = (from, to) =>
  rewriteOperations((all, block) => all.filter(({ op }) => block < from || block > to || op[0] !== "transfer"));
const whole = (database, last) => until(async () => (await runsOf(database)).join() === `1,${last}`);

// The ledger compares every block with its transactions, so it would catch a lie before the checks under test do.
const NO_LEDGER = { LEDGER_ENABLED: "false" };

/** A tail that has taken blocks 101 to 900 without their transfers, unnoticed, and sealed them. */
async function deceived() {
  const transactions = [[["vote", {}], transfer("alice", "bob")]];
  const contents = Array.from({ length: 2100 }, () => ({ transactions, virtual: [chains.curation("alice")] }));
  const [database, env] = [await createDatabase(), sealEnv(NO_LEDGER)];
  const node = startNode(chainWith(900, contents), dropsTransfers(101, 2000));
  const tail = startTail(database, node, env);
  await until(async () => (await checkpointsOf(database)).at(-1)?.height === 900);
  expect((await contentsOf(database)).events).toHaveLength(900 + 200);
  return { database, env, node, tail };
}

test("what a node supplied before the tail caught it is not served or sealed, and is reloaded after a restart", async () => {
  const { database, env, node, tail } = await deceived();
  await tail.stop();
  // The process that catches it is not the one that it deceived.
  node.chain.head = 1000;
  const second = startTail(database, node, env);
  await until(() => second.logged(/loading blocks 101-900 again/).length > 0);
  await second.stop();

  const api = await startApi(database);
  expect(await api.call("get_status")).toMatchObject({ indexed_block: 100 });
  const { totals } = await api.call("get_reward_totals", { account: "alice" });
  expect(totals).toEqual(totalsOf(await api.history({ account: "alice" })));
  expect(totals.curation_reward.count).toBe(100);
  expect((await checkpointsOf(database)).filter(({ height }) => height > 100)).toEqual([]);

  const third = startTail(database, [node, startNode(node.chain)], env);
  await whole(database, 1000);
  const clean = await databaseWith(node.chain);
  expect(await contentsOf(database)).toEqual(await contentsOf(clean));
  await seal(clean, sealEnv());
  await until(async () => (await checkpointsOf(database)).at(-1)?.height === 1000);
  expect(unsigned((await checkpointsOf(database)).at(-1))).toEqual(unsigned((await checkpointsOf(clean)).at(-1)));
  expect(third.logged(/INDEXER_START_BLOCK/)).toEqual([]);
  expect(await database.sql`select from doubted_blocks`).toHaveLength(0);
});

test("a running tail reloads from its next node when a spot check catches the first", async () => {
  const { database, node, tail } = await deceived();
  await tail.stop();
  node.misbehaviour = dropsTransfers(1001, 2000);
  node.chain.head = 2000;
  startTail(database, [node, startNode(node.chain)], NO_LEDGER);
  await until(async () => (await database.sql`select from distrusted_nodes`).length > 0);
  await whole(database, 2000);
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain));
});

test("a backfill that catches the node reloads what the tail took from it", async () => {
  const { database, node, tail } = await deceived();
  await tail.stop();
  node.chain.head = 2000;
  const slow = startNode(node.chain, () => Bun.sleep(30));
  const loader = startBackfill(database, [node, slow], { BACKFILL_SHARD_SIZE: "100" });
  expect(await loader.ended).toBeUndefined();
  expect(loader.logged(/loading blocks 101-900 again/)).toHaveLength(1);
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain));
});

test("blocks that were read on a node's word before another process caught it are refused", async () => {
  const chain = busyChain(20);
  const database = await createDatabase();
  const writer = await openWriter(database, chain);
  await database.sql`insert into distrusted_nodes values ('http://caught')`;
  expect(await rejection(writer.write(blocksOf(chain), "http://caught"))).toBeInstanceOf(WriteRefused);
  expect(await runsOf(database)).toEqual([]);
  expect((await writer.write(blocksOf(chain), "http://other")).blocks).toBe(20);
});

test.each([false, true])(
  "history of unknown origin is put down to the loader's nodes (caught before: %p)",
  async (caught) => {
    const chain = busyChain(300);
    const database = await databaseWith(chain, [[1, 200]]);
    await database.sql`insert into unchecked_blocks values ('', 1, 200)`;
    const liar = startNode(chain, dropsTransfers(1, 300));
    if (caught) await database.sql`insert into distrusted_nodes values (${liar.url})`;
    const tail = startTail(database, [liar, startNode(chain)], NO_LEDGER);
    await until(() => tail.logged(/loading blocks 1-200 again/).length > 0);
    await whole(database, 300);
    expect(await contentsOf(database)).toEqual(await cleanContents(chain));
  },
);

test.each([
  ["an amount", (applied) => ({ ...applied, op: ["transfer", { ...applied.op[1], amount: "99364.167 BLURT" }] })],
  ["a memo", (applied) => ({ ...applied, op: ["transfer", { ...applied.op[1], memo: "other" }] })],
  ["a transaction id", (applied) => ({ ...applied, trx_id: "a".repeat(40) })],
])("a node whose history alters %s is caught", async (_, alter) => {
  const chain = chainWith(9, { 5: { transactions: [[transfer("alice", "bob", "364.167")]] } });
  const lying = rewriteOperations((all) =>
    all.map((applied) => (applied.op[0] === "transfer" ? alter(applied) : applied)),
  );
  const database = await createDatabase();
  const tail = startTail(database, [startNode(chain, lying), startNode(chain)]);
  await tail.reach(9);
  expect(tail.logged(/block 5 that differ/)).toHaveLength(1);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test.each([
  // It counts warnings, and the ledger, which cannot go on without get_block, would add its own.
  ["tail", (database, node) => startTail(database, node, NO_LEDGER)],
  ["backfill", (database, node) => startBackfill(database, node, { BACKFILL_BATCH_SIZE: "10" })],
])("the %s indexes a restarted node without block_api, and says once what goes unchecked", async (_, start) => {
  const chain = await chains.recordedChain(chains.fixture("ops.rocksdb-after-restart.jsonl"));
  const database = await createDatabase();
  const loader = start(database, startNode(chain, withoutBlockApi));
  await whole(database, 321);
  expect(await contentsOf(database)).toEqual(await cleanContents(await chains.recordedChain()));
  const warnings = loader.lines.filter(({ level, msg }) => level > 30 && !/doubled/.test(msg));
  expect(warnings.map(({ msg }) => msg)).toEqual([expect.stringMatching(/block_api.*unchecked/)]);
});

test("a node that answers but is far behind the next is left", async () => {
  const [behind, ahead] = [startNode(busyChain(100)), startNode(busyChain(2000))];
  // It never stalls: each look at its head finds one block more.
  behind.misbehaviour = (exchange) => void (blocksAsked(exchange).length > 0 && behind.chain.head++);
  const database = await createDatabase();
  await startTail(database, [behind, ahead]).reach(2000);
  expect(behind.chain.head).toBeLessThan(500);
  expect(await checkpointOf(database)).toBe(2000);
});

test("a node that is ahead but hangs is not gone back to at every step", async () => {
  let hung = 0;
  const hanging = startNode(busyChain(5000), (exchange) =>
    blocksAsked(exchange).length > 0 && ++hung ? stuckBody() : undefined,
  );
  const sound = startNode(busyChain(1500), () => Bun.sleep(20));
  await startTail(await createDatabase(), [sound, hanging], { BLURT_RPC_TIMEOUT_MS: "500" }).reach(1500);
  expect(hung).toBe(1);
});

test("a gap that INDEXER_START_BLOCK left is reported at each start, until it is filled", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(120))];
  const warningsOfRun = async () => {
    const tail = startTail(database, node, { INDEXER_START_BLOCK: "100" });
    await until(() => tail.logged(/caught up/).length > 0);
    await tail.stop();
    return tail.logged(/skips blocks 1-99/).length;
  };
  expect([await warningsOfRun(), await warningsOfRun()]).toEqual([1, 1]);
  await startBackfill(database, node).ended;
  expect(await warningsOfRun()).toBe(0);
});
