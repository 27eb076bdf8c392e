import { expect, test } from "bun:test";
import { blocksAsked, rewriteOperations } from "../../src/simulator/faults.ts";
import { busyChain, chainWith, cleanContents, databaseWith, startNode, transfer } from "../support/chains.ts";
import { checkpointOf, contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { proxyDatabase } from "../support/database-proxy.ts";
import { startTail } from "../support/services.ts";
import { freePort, until } from "../support/tools.ts";

function recordRequests(node) {
  const requests = [];
  node.misbehaviour = (exchange) => void (blocksAsked(exchange).length > 0 && requests.push(blocksAsked(exchange)));
  return requests;
}

test("reads in large batches while behind, then block by block, trailing the irreversible block", async () => {
  const node = startNode(busyChain(262, { reversibleBlocks: 10 }));
  const requests = recordRequests(node);
  const tail = startTail(await createDatabase(), node, { INDEXER_TRAIL_BLOCKS: "" });
  await tail.reach(250);
  node.chain.head++;
  await tail.reach(251);
  expect(requests.map((blocks) => blocks.length)).toEqual([100, 100, 50, 1]);
});

test("starts at INDEXER_START_BLOCK, steps over stored blocks, and resumes at its checkpoint", async () => {
  const node = startNode(busyChain(100));
  const requests = recordRequests(node);
  const database = await databaseWith(node.chain, [[60, 79]]);
  const first = startTail(database, node, { INDEXER_START_BLOCK: "50" });
  await first.reach(100);
  expect(await first.stop()).toBeUndefined();
  node.chain.head = 110;
  await startTail(database, node, { INDEXER_START_BLOCK: "20" }).reach(110);
  expect(requests.map((blocks) => [blocks[0], blocks.at(-1)]).join(" ")).toBe("50,59 80,100 101,110");
  expect(await runsOf(database)).toEqual([[50, 110]]);
});

test("does not advance while the node reports no irreversible block", async () => {
  const database = await createDatabase();
  const node = startNode(busyChain(30, { reversibleBlocks: 30, history: "chainbase" }));
  const tail = startTail(database, node, { INDEXER_TARGET_IRREVERSIBLE: "false" });
  await until(() => tail.logged(/no last irreversible block/).length > 0);
  expect(await runsOf(database)).toEqual([]);
  node.chain.reversibleBlocks = 5;
  await tail.reach(29);
});

test("two tails on one database store each row once", async () => {
  const [database, chain] = [await createDatabase({ template: "unmigrated" }), busyChain(900)];
  const tails = [startTail(database, startNode(chain)), startTail(database, startNode(chain))];
  await until(() => tails.every((tail) => tail.logged(/caught up/).length > 0));
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("liveness is healthy while the chain moves, shows a stall and its cause, and clears", async () => {
  const [node, port] = [startNode(busyChain(10)), freePort()];
  const env = { INDEXER_HEALTH_ADDR: `127.0.0.1:${port}`, INDEXER_HEALTH_MAX_STALL_MS: "400" };
  await startTail(await createDatabase(), node, env).reach(10);
  const health = (status, matches = () => true) =>
    until(async () => {
      const response = await fetch(`http://127.0.0.1:${port}/health`);
      const report = await response.json();
      return response.status === status && matches(report) && report;
    });
  expect(await health(503)).toMatchObject({ ok: false, indexed_block: 10, problem: expect.stringMatching(/no new/) });
  node.misbehaviour = rewriteOperations(() => []);
  node.chain.head = 11;
  expect((await health(503, (report) => report.problem.includes("block 11"))).indexed_block).toBe(10);
  node.misbehaviour = undefined;
  expect(await health(200)).toMatchObject({ ok: true, indexed_block: 11 });
});

test("a node that is down is one log line, and the tail goes on when it is back", async () => {
  const [database, port] = [await createDatabase(), freePort()];
  const tail = startTail(database, { url: `http://127.0.0.1:${port}` });
  await Bun.sleep(600);
  expect(tail.lines.filter((line) => line.level > 30).map((line) => line.msg)).toEqual([
    expect.stringContaining(`node http://127.0.0.1:${port} is unreachable`),
  ]);
  startNode(busyChain(20), undefined, port);
  await tail.reach(20);
});

test("a database that is down is one log line, and nothing is lost", async () => {
  const database = await proxyDatabase(await createDatabase());
  const node = startNode(busyChain(50));
  const tail = startTail(database, node);
  await tail.reach(50);
  database.setDown(true);
  node.chain.head = 90;
  await until(() => tail.logged(/database/).length > 0);
  await Bun.sleep(1000);
  expect(tail.logged(/database/).map((line) => line.msg)).toEqual([expect.stringContaining("is unreachable")]);
  database.setDown(false);
  await tail.reach(90);
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain));
});

test("a database of another chain is refused untouched", async () => {
  const database = await databaseWith(busyChain(10));
  const before = await contentsOf(database);
  const error = await startTail(database, startNode(busyChain(20, { chainId: "a".repeat(64) }))).ended;
  expect(error.message).toMatch(/^the database holds chain 5+, but node .* is on another chain, a+:/);
  expect(await contentsOf(database)).toEqual(before);
});

test("a node that changes chain in mid-run is no longer read", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(10))];
  const tail = startTail(database, node);
  await tail.reach(10);
  await until(() => tail.logged(/caught up/).length > 0);
  node.chain = busyChain(20, { chainId: "a".repeat(64) });
  await until(() => tail.logged(/is on chain a+/).length > 0);
  expect(await checkpointOf(database)).toBe(10);
});

test("a start block past the checkpoint names the blocks that it skips", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(50))];
  const first = startTail(database, node);
  await first.reach(50);
  await first.stop();
  node.chain.head = 120;
  const second = startTail(database, node, { INDEXER_START_BLOCK: "100" });
  await second.reach(120);
  expect(second.logged(/skips blocks 51-99/)).toHaveLength(1);
  expect(await runsOf(database)).toEqual([
    [1, 50],
    [100, 120],
  ]);
});

test("a block with a transaction left out is not stored, even when the node has no get_block", async () => {
  const database = await createDatabase();
  const chain = chainWith(10, {
    5: { transactions: ["a", "b", "c"].map((memo) => [transfer("ann", "bob", "1.000", memo)]) },
  });
  const filter = rewriteOperations((operations) => operations.filter((applied) => applied.trx_in_block !== 1));
  const node = startNode(chain, (exchange) =>
    exchange.calls[0].method === "get_block"
      ? exchange.respond(exchange.replies().map((reply) => ({ ...reply, result: null })))
      : filter(exchange),
  );
  const tail = startTail(database, node);
  await until(() => tail.logged(/leaves a transaction out of block 5/).length > 0);
  await tail.reach(4);
  expect([await checkpointOf(database), tail.logged(/does not serve get_block/).length]).toEqual([4, 1]);
  node.misbehaviour = undefined;
  await tail.reach(10);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});
