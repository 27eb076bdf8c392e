import { expect, test } from "bun:test";
import { blocksAsked } from "../../src/simulator/faults.ts";
import { busyChain, cleanContents, startNode } from "../support/chains.ts";
import { contentsOf, createDatabase } from "../support/database.ts";
import { startTail } from "../support/services.ts";
import { until } from "../support/tools.ts";

const ENV = { INDEXER_TARGET_IRREVERSIBLE: "false", INDEXER_MAX_FORK_DEPTH: "6" };

async function followHead() {
  const chain = busyChain(41, { reversibleBlocks: 20, history: "chainbase" });
  const [database, node] = [await createDatabase(), startNode(chain)];
  const tail = startTail(database, node, ENV);
  await tail.reach(40);
  return { chain, database, node, tail };
}

test("forks of every depth up to the limit are undone, sums included", async () => {
  const { chain, database, tail } = await followHead();
  for (let depth = 1; depth <= 6; depth++) {
    chain.fork(chain.head - depth);
    chain.head++;
    await tail.reach(chain.head - 1);
    expect(await contentsOf(database)).toEqual(await cleanContents(chain, chain.head - 1));
  }
  expect(tail.logged(/a fork replaced/)).toHaveLength(6);
});

test("a fork that came while the tail was stopped is found, though the blocks are irreversible by then", async () => {
  const { chain, database, node, tail } = await followHead();
  await tail.stop();
  chain.fork(38);
  chain.head = 200;
  await startTail(database, node).reach(180);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain, 180));
  expect(await database.sql`select * from reversible_blocks`).toHaveLength(0);
});

test("a deeper fork stops the tail with nothing deleted", async () => {
  const { chain, database, tail } = await followHead();
  const before = await contentsOf(database);
  chain.fork(34);
  expect((await tail.ended).message).toContain("deeper than INDEXER_MAX_FORK_DEPTH (6)");
  expect(await contentsOf(database)).toEqual(before);
});

test("a fork in the middle of a read stores nothing of the old branch, and the head is never read", async () => {
  const { chain, database, node, tail } = await followHead();
  const asked = [];
  node.misbehaviour = (exchange) => {
    const replies = exchange.replies();
    if (asked.length === 0 && blocksAsked(exchange).length > 0) chain.fork(42);
    asked.push(...blocksAsked(exchange));
    return exchange.respond(replies);
  };
  chain.head = 45;
  await tail.reach(44);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain, 44));
  expect(Math.max(...asked)).toBe(44);
});

test("the store records how far it is irreversible", async () => {
  const { chain, database } = await followHead();
  const lowest = async () => (await database.sql`select min(block_num) from reversible_blocks`)[0].min;
  expect(await lowest()).toBe(22);
  chain.head = 50;
  await until(async () => (await lowest()) === 31);
});

test("reversible blocks are read from a node that never answers four requests for headers in a row", async () => {
  let headers = 0;
  const node = startNode(busyChain(40, { reversibleBlocks: 12, history: "chainbase" }), ({ calls }) =>
    calls[0].method === "get_block_header" && ++headers % 4 === 0 ? new Response("", { status: 502 }) : undefined,
  );
  const database = await createDatabase();
  await startTail(database, node, { INDEXER_TARGET_IRREVERSIBLE: "false" }).reach(39);
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain, 39));
});
