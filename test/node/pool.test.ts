import { expect, test } from "bun:test";
import { ChainNode } from "../../src/node/pool/node.ts";
import * as faults from "../../src/simulator/faults.ts";
import { busyChain, chainWith, cleanContents, curation, startNode, transfer } from "../support/chains.ts";
import { contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { startBackfill } from "../support/services.ts";
import { freePort, recordingLog } from "../support/tools.ts";

const { blocksAsked, rewriteOperations } = faults;
const onBlocks = (misbehave) => (exchange) => (blocksAsked(exchange).length > 0 ? misbehave(exchange) : undefined);
const lacking = (isLacking) => rewriteOperations((operations, block) => (isLacking(block) ? [] : operations));
const summaryOf = (loader, node) => loader.logged(/node summary/).find((line) => line.node === node.url);

async function load(chain, nodes, env = {}) {
  const database = await createDatabase();
  const loader = startBackfill(database, nodes, { BACKFILL_SHARD_SIZE: "200", BACKFILL_BATCH_SIZE: "20", ...env });
  expect(await loader.ended).toBeUndefined();
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
  return loader;
}

const BAD_NODES = {
  "answers [] for every block": [lacking(() => true), /account history plugin is behind, pruned, off/],
  "drops virtual operations": [
    rewriteOperations((all) => all.filter((op) => op.virtual_op === 0)),
    /does not have block/,
  ],
  "filters transfers": [rewriteOperations((all) => all.filter(({ op }) => op[0] !== "transfer")), /filters/],
  "doubles every block": [rewriteOperations((all) => faults.doubled(all)), /doubled/],
  "sends the wrong block": [faults.wrongBlock, /when asked for block/],
  "sends HTML": [onBlocks(faults.htmlPage), /not JSON/],
  "cuts its bodies": [onBlocks(faults.cutBody), /cut short/],
  "never ends a body": [onBlocks(faults.stuckBody), /did not finish/],
  "always says 429": [onBlocks(faults.httpStatus(429, { "retry-after": "600" })), /HTTP 429/],
  "refuses batches": [faults.batchLimit(1, faults.httpStatus(406)), /refused a batch/],
};

test.each(Object.keys(BAD_NODES))("a node that %s neither stops nor corrupts a load", async (name) => {
  const [misbehaviour, cause] = BAD_NODES[name];
  const chain = busyChain(600);
  const nodes = [startNode(chain, misbehaviour), startNode(chain, () => Bun.sleep(10))];
  const loader = await load(chain, nodes, { BACKFILL_RPC_TIMEOUT_MS: "1000" });
  expect(loader.logged(cause)[0].msg).toContain(nodes[0].url);
});

test("nodes that are down, on another chain or behind give nothing that they should not", async () => {
  const chain = busyChain(600);
  const foreign = startNode(busyChain(900, { seed: 2, chainId: "a".repeat(64) }));
  const asked = [];
  const behind = startNode(
    busyChain(600, { reversibleBlocks: 450 }),
    (exchange) => void asked.push(...blocksAsked(exchange)),
  );
  const loader = await load(chain, [foreign, { url: `http://127.0.0.1:${freePort()}` }, behind, startNode(chain)]);
  expect(summaryOf(loader, foreign).blocks).toBe(0);
  expect(Math.max(...asked)).toBeLessThanOrEqual(150);
});

test("two nodes with different holes make a whole history", async () => {
  const chain = busyChain(400);
  await load(chain, [
    startNode(
      chain,
      lacking((block) => block <= 150),
    ),
    startNode(
      chain,
      lacking((block) => block > 250),
    ),
  ]);
});

test("blocks that no node has are named, and all others are stored", async () => {
  const database = await createDatabase();
  const node = startNode(
    busyChain(900),
    lacking((block) => block === 77 || (block >= 500 && block <= 620)),
  );
  const error = await startBackfill(database, node, { BACKFILL_SHARD_SIZE: "300", BACKFILL_GIVE_UP_MS: "2000" }).ended;
  expect(error.message).toStartWith("no node can supply blocks 77, 500-620,");
  expect(await runsOf(database)).toEqual([
    [1, 76],
    [78, 499],
    [621, 900],
  ]);
});

test("an operation that cannot be decoded is named, never skipped", async () => {
  const node = startNode(chainWith(50, { 20: { transactions: [[transfer("ann", "bob", "1.5")]] } }));
  const error = await startBackfill(await createDatabase(), node, { BACKFILL_GIVE_UP_MS: "500" }).ended;
  expect(error.message).toMatch(/blocks 20, .*field "amount"/);
});

test("with no node up, it gives up and says why", async () => {
  const env = { BACKFILL_GIVE_UP_MS: "300", BACKFILL_END_BLOCK: "90" };
  const error = await startBackfill(await createDatabase(), { url: `http://127.0.0.1:${freePort()}` }, env).ended;
  expect(error.message).toMatch(/no node can supply blocks 1-90; node .* is unreachable/);
});

test("a lone node with every passing fault gives a clean run", async () => {
  const chain = busyChain(1500);
  const passing = [
    faults.lastMemberFails,
    faults.htmlPage,
    faults.cutBody,
    faults.httpStatus(429),
    lacking(() => true),
    faults.rpcError(-32603),
  ];
  let requests = 0;
  await load(
    chain,
    startNode(
      chain,
      onBlocks((exchange) => (++requests % 4 === 0 ? passing[(requests / 4) % 6](exchange) : undefined)),
    ),
  );
});

test("a block that misses the deadline gets a smaller batch and a longer wait", async () => {
  const chain = chainWith(60, { 30: { virtual: Array.from({ length: 7000 }, () => curation("ann")) } });
  const node = startNode(chain, (exchange) => (blocksAsked(exchange).includes(30) ? Bun.sleep(700) : undefined));
  await load(chain, node, { BACKFILL_RPC_TIMEOUT_MS: "200", BACKFILL_GIVE_UP_MS: "1000" });
});

test("Retry-After is kept, even when it is longer than the give-up time", async () => {
  const [chain, times] = [busyChain(20), []];
  const refuse = faults.httpStatus(429, { "retry-after": "2" });
  const node = startNode(
    chain,
    onBlocks((exchange) => (times.push(Date.now()) === 1 ? refuse(exchange) : undefined)),
  );
  await load(chain, node, { BACKFILL_GIVE_UP_MS: "700" });
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1990);
});

test("a node's cap on requests at once is learned", async () => {
  const chain = busyChain(3000);
  const node = startNode(chain, faults.capped({ latencyMs: 20, atOnce: 3 }));
  const { faults: counts, requests } = summaryOf(await load(chain, node), node);
  expect(counts.throttled).toBeGreaterThan(0);
  expect(counts.throttled).toBeLessThan(requests / 10);
});

test("the faster node gets more work", async () => {
  const chain = busyChain(2000);
  const [slow, fast] = [startNode(chain, () => Bun.sleep(400)), startNode(chain)];
  const loader = await load(chain, [slow, fast]);
  expect(summaryOf(loader, fast).blocks).toBeGreaterThan(summaryOf(loader, slow).blocks);
});

test("orders for a public node are paced, and those for a local one are not", () => {
  const waitAfterTen = (url) => {
    const node = new ChainNode(url, {
      timeoutMs: 1,
      maxBatch: 1,
      publicRequestsPerSecond: 10,
      log: recordingLog().log,
    });
    for (let block = 1; block <= 10; block++) node.order({ first: block, last: block });
    return node.waitMs;
  };
  expect(waitAfterTen("https://rpc.example.invalid")).toBeGreaterThan(500);
  expect(["http://blurtd:8091", "http://10.1.2.3"].map(waitAfterTen)).toEqual([0, 0]);
});

test("what a node supplied before it was caught filtering is loaded again", async () => {
  const chain = busyChain(4000);
  const sly = rewriteOperations((all, block) => all.filter((applied) => block < 500 || applied.virtual_op > 0));
  const loader = await load(chain, [startNode(chain, sly), startNode(chain, () => Bun.sleep(50))]);
  // Whether any of it was stored by then depends on timing; `load` has checked that none of it is now.
  expect(loader.logged(/filters or misfiles/)).toHaveLength(1);
});

test("a lagging node that answers first does not set the end", async () => {
  const chain = busyChain(900);
  let refusals = 0;
  const late = (exchange) =>
    exchange.calls[0].method === "get_dynamic_global_properties" && refusals++ < 2
      ? faults.httpStatus(502)(exchange)
      : undefined;
  await load(chain, [startNode(busyChain(200)), startNode(chain, late)]);
});

test("silent nodes do not hold up a first load", async () => {
  const chain = busyChain(100);
  const nodes = [startNode(chain, faults.stuckBody), startNode(chain, faults.stuckBody), startNode(chain)];
  await load(chain, nodes, { BACKFILL_RPC_TIMEOUT_MS: "600000" });
});

test("blocks that always get an error, or are pruned, do not keep the rest from loading", async () => {
  const spoil = (reply, block) =>
    block <= 5000 ? { ...reply, result: [] } : block % 500 === 7 ? { id: reply.id, error: { code: -32003 } } : reply;
  const node = startNode(
    chainWith(7000, {}),
    onBlocks((exchange) =>
      exchange.respond(exchange.replies().map((reply, index) => spoil(reply, exchange.calls[index].params[0]))),
    ),
  );
  const env = { BACKFILL_SHARD_SIZE: "500", BACKFILL_WORKERS: "2", BACKFILL_GIVE_UP_MS: "4000" };
  const error = await startBackfill(await createDatabase(), node, env).ended;
  expect(error.message).toStartWith("no node can supply blocks 1-5000, 5007, 5507, 6007, 6507,");
});
