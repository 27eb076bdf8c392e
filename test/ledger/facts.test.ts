import { expect, test } from "bun:test";
import { blockNumbers } from "../../src/events/ranges.ts";
import { ChainNode } from "../../src/node/pool/node.ts";
import { FactSource } from "../../src/projections/ledger/fact-source.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import * as faults from "../../src/simulator/faults.ts";
import { readProduction } from "../../src/store/facts/production.ts";
import { Session } from "../../src/store/session.ts";
import {
  blocksOf,
  busyChain,
  curation,
  databaseWith,
  openWriter,
  recordedChain,
  startNode,
  transfer,
} from "../support/chains.ts";
import { disposeAfterTest } from "../support/cleanup.ts";
import { contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { startBackfill } from "../support/services.ts";
import { recordingLog } from "../support/tools.ts";

const whole = (chain) => ({ first: 1, last: chain.head });
const withTransactions = (chain) =>
  blockNumbers(whole(chain)).filter((number) => chain.replies(number).block.transactions.length > 0);

function sourceOf(database, nodes, chain) {
  const options = { timeoutMs: 5000, maxBatch: 100, publicRequestsPerSecond: 10, log: recordingLog().log };
  const session = disposeAfterTest(new Session(database.writer, 30_000));
  return new FactSource(
    session,
    nodes.map(({ url }) => new ChainNode(url, options)),
    chain.chainId,
    new AbortController().signal,
  );
}

function watchedNode(chain) {
  const asked = { get_block: [], get_ops_in_block: [] };
  const note = ({ calls }) => void calls.map(({ method, params }) => asked[method]?.push(params[0]));
  return Object.assign(startNode(chain, note), { asked: (method) => asked[method].toSorted((a, b) => a - b) });
}

test("a backfill stores each block's production, by either way of reading, across buckets and shards", async () => {
  const [chain, database] = [busyChain(2300), await createDatabase()];
  await startBackfill(database, startNode(chain), { BACKFILL_SHARD_SIZE: "700" }).ended;
  expect(await readProduction(database.sql, whole(chain))).toEqual(blocksOf(chain).map(({ production }) => production));
});

test("after a fresh load only get_block is asked for, only where there are transactions, and only once", async () => {
  const chain = await recordedChain();
  const [database, node] = [await databaseWith(chain), watchedNode(chain)];
  const { blocks, lacks } = await sourceOf(database, [node], chain).read(whole(chain));
  expect([blocks.length, lacks, blocks.filter(({ production }) => production.hardfork > 0).length]).toEqual([
    321,
    undefined,
    7,
  ]);
  expect([node.asked("get_block"), node.asked("get_ops_in_block")]).toEqual([withTransactions(chain), []]);
  expect((await sourceOf(database, [], chain).read(whole(chain))).blocks).toEqual(blocks);
});

test("blocks that were stored without their production get it from the node, and keep their events", async () => {
  const chain = await recordedChain();
  const [database, fresh, node] = [await createDatabase(), await databaseWith(chain), watchedNode(chain)];
  const writer = await openWriter(database, chain);
  await writer.write(blocksOf(chain, 1, 200).map((block) => ({ ...block, production: undefined })));
  await writer.write(blocksOf(chain, 201, 321));
  expect((await sourceOf(database, [], chain).read(whole(chain))).lacks).toMatch(
    /operations of block 1, and BLURT_RPC_URL/,
  );
  const facts = await sourceOf(database, [node], chain).read(whole(chain));
  expect(node.asked("get_ops_in_block")).toEqual(blockNumbers({ first: 1, last: 200 }));
  expect(facts).toEqual(await sourceOf(fresh, [startNode(chain)], chain).read(whole(chain)));
  expect(await sourceOf(database, [], chain).read(whole(chain))).toEqual(facts);
  expect(await contentsOf(database)).toEqual(await contentsOf(fresh));
});

test("a node without get_block is named as what is lacking, and an unreliable one beside it supplies all", async () => {
  const chain = await recordedChain();
  const [database, lacking] = [await databaseWith(chain), startNode(chain, faults.withoutBlockApi)];
  const { blocks, lacks } = await sourceOf(database, [lacking], chain).read(whole(chain));
  expect([blocks.length + 1, lacks]).toEqual([
    withTransactions(chain)[0],
    expect.stringMatching(/get_block.*plugin not enabled/),
  ]);
  let requests = 0;
  const refusal = faults.batchLimit(10, faults.httpStatus(406));
  const unreliable = startNode(chain, (exchange) =>
    ++requests % 7 === 0 ? faults.cutBody(exchange) : refusal(exchange),
  );
  expect((await sourceOf(database, [lacking, unreliable], chain).read(whole(chain))).blocks).toHaveLength(321);
});

test("a stored operation that differs from its block puts all that its node supplied in doubt", async () => {
  const [chain, database] = [busyChain(300), await createDatabase()];
  const writer = await openWriter(database, chain);
  const altered = blocksOf(chain, 101, 300);
  const event = altered
    .slice(50)
    .flatMap(({ events }) => events)
    .find(({ op_type }) => op_type === "transfer");
  event.amount = `9${event.amount}`;
  await writer.write(blocksOf(chain, 1, 100));
  await writer.write(altered, "http://liar");
  const { blocks, lacks } = await sourceOf(database, [startNode(chain)], chain).read(whole(chain));
  expect([blocks.length + 1, lacks]).toEqual([event.block_num, expect.stringContaining("http://liar")]);
  expect(await runsOf(database)).toEqual([[1, 100]]);
});

test("a node whose get_block is wrong puts nothing in doubt while another agrees with what is stored", async () => {
  const [chain, database] = [busyChain(300), await createDatabase()];
  await (await openWriter(database, chain)).write(blocksOf(chain), "http://sound");
  const liar = startNode(busyChain(300, { seed: 2 }));
  const { blocks, lacks } = await sourceOf(database, [liar, startNode(chain)], chain).read(whole(chain));
  expect([blocks.length, lacks, await runsOf(database)]).toEqual([300, undefined, [[1, 300]]]);
});

test.each([
  ["events", { virtual: Array(2000).fill(curation("alice")) }, 50],
  ["memos", { transactions: [Array(100).fill(transfer("alice", "bob", "1.000", "x".repeat(2000)))] }, 24],
  ["transactions", { transactions: Array(1000).fill([["vote", { voter: "alice" }]]) }, 101],
])("one read holds only so many %s, however many blocks it is asked for", async (_, content, mostBlocks) => {
  const chain = new SimulatedChain({ head: 130, content: () => content });
  const [database, node] = [await databaseWith(chain), startNode(chain)];
  await sourceOf(database, [node], chain).read(whole(chain));
  const { blocks, lacks } = await sourceOf(database, [node], chain).read(whole(chain));
  expect([lacks, blocks.length > 0, blocks.length <= mostBlocks]).toEqual([undefined, true, true]);
});
