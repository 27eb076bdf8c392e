import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { decodeOperations } from "../../src/events/decode.ts";
import { formatTime } from "../../src/events/time.ts";
import { accountHistory } from "../../src/simulator/account-history.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { chainWith, curation, fixture, recordedChain, startNode, transfer } from "../support/chains.ts";
import { entriesOf, recordedNode } from "../support/histories.ts";
import { ALL_TYPES, RECORDED_ACCOUNTS, withoutPlace } from "../support/oracle.ts";
import { rejection } from "../support/tools.ts";

const ANN = { account: "ann" };
const clientOf = (node) => new WalletHistoryClient({ nodeUrl: node.url });
const rocksdb = (entries) => accountHistory(() => entries, { kind: "rocksdb" });
const rewarding = (head, rewarded = (_) => true) =>
  new SimulatedChain({
    head,
    content: (number) =>
      rewarded(number) ? { virtual: [curation("ann", "1.000000")] } : { transactions: [[transfer("bob", "ann")]] },
  });
const rewardsOf = async (node, params = {}) => {
  const { totals, indexer } = await clientOf(node).getRewardTotals({ ...ANN, ...params });
  return [totals.curation_reward.count, indexer.indexed_block];
};
const creation = [
  0,
  {
    block: 0,
    timestamp: "2020-07-04T00:00:00",
    trx_in_block: 0,
    virtual_op: 0,
    op: ["account_create", { new_account_name: "ann" }],
  },
];
const shifted = (entries, by) => [creation, ...entries.map(([index, entry]) => [index + 1 + by, entry])];

function balancer(chain, histories, pick) {
  let turn = 0;
  return startNode(chain, (exchange) =>
    exchange.calls[0].method === "get_account_history" ? rocksdb(histories[pick(turn++)])(exchange) : undefined,
  );
}

test.each([
  ["in turn", (turn) => turn % 2],
  ["in turn, from the other", (turn) => (turn + 1) % 2],
  ["unevenly", (turn) => Number(turn % 5 < 2)],
])("two nodes that number 7 apart and answer %s give every event once", async (_, pick) => {
  const chain = rewarding(3000, (number) => number % 2 === 0);
  const entries = entriesOf(chain, "ann");
  const node = balancer(chain, [shifted(entries, 0), shifted(entries, 7)], pick);
  expect(await rewardsOf(node)).toEqual([1500, 3000]);
  expect(await rewardsOf(node, { to: formatTime(chain.header(2999).time) })).toEqual([1499, 3000]);
  const events = await Array.fromAsync(clientOf(node).history(ANN));
  expect(events.map((event) => event.block_num)).toEqual(entries.map(([, { block }]) => block).reverse());
});

test("a balancer that never comes back to the same node gives an error", async () => {
  const chain = rewarding(3000);
  const entries = entriesOf(chain, "ann");
  const node = balancer(chain, [shifted(entries, 0), shifted(entries, 7)], (turn) => Math.min(turn, 1));
  expect((await rejection(rewardsOf(node))).message).toContain("do not join up");
});

test("a gap in the numbers that is wider than a batch is crossed", async () => {
  const chain = rewarding(30);
  const entries = entriesOf(chain, "ann").map(([index, entry]) => [index < 10 ? index : index + 3500, entry]);
  const node = startNode(chain, ({ calls: [{ method, params, id }], respond }) => {
    if (method !== "get_account_history") return undefined;
    const start = params[1] < 0 ? entries.at(-1)[0] : params[1];
    return respond([{ id, result: entries.filter(([index]) => index <= start && index >= start - params[2]) }]);
  });
  expect(await rewardsOf(node)).toEqual([30, 30]);
});

test.each([300, 201, 1])("a history that ends at block %d of 301 says so", async (end) => {
  const chain = rewarding(301);
  const history = rocksdb(entriesOf(chain, "ann").slice(0, end));
  const node = startNode(chain, (exchange) => {
    const [{ method, params, id }] = exchange.calls;
    return method === "get_ops_in_block" && params[0] > end
      ? exchange.respond([{ id, result: [] }])
      : history(exchange);
  });
  expect(await rewardsOf(node)).toEqual([end, end]);
  expect(await clientOf(node).getStatus()).toMatchObject({ indexed_block: end, lag_blocks: 301 - end });
  const after = (seconds) => ({ to: formatTime(chain.header(end).time + seconds) });
  expect(await rewardsOf(node, after(600))).toEqual([end, end]);
  expect((await rejection(rewardsOf(node, after(601)))).message).toStartWith("history incomplete");
  node.misbehaviour = history;
  expect((await rejection(rewardsOf(node))).message).toStartWith("history incomplete");
});

test("a node whose history plugin has no blocks gives no empty answer", async () => {
  const node = startNode(rewarding(301), ({ calls: [{ method, id }], respond }) =>
    method === "get_dynamic_global_properties" ? undefined : respond([{ id, result: [] }]),
  );
  expect((await rejection(rewardsOf(node))).message).toStartWith("history incomplete");
});

test.each([
  ["with", []],
  ["without", ["get_block", "get_block_header"]],
])("a restarted node %s block_api gives the events of a clean one", async (_, missing) => {
  const [clean, node] = [await recordedNode(), await recordedNode("history.rocksdb-after-restart")];
  node.chain = await recordedChain(fixture("ops.rocksdb-after-restart.jsonl"));
  const history = node.misbehaviour;
  const error = { code: -32003, message: "Assert Exception:_block_api: block_api_plugin not enabled." };
  node.misbehaviour = (exchange) =>
    missing.includes(exchange.calls[0].method) ? exchange.respond([{ id: 1, error }]) : history(exchange);
  const all = async (source, account) =>
    (await Array.fromAsync(clientOf(source).history({ account, op_types: ALL_TYPES }))).map(withoutPlace);
  for (const account of RECORDED_ACCOUNTS) expect(await all(node, account)).toEqual(await all(clean, account));
  expect((await clientOf(node).getStatus()).indexed_block).toBe(321);
});

test.each([
  ["different", "2.000000"],
  ["identical", "1.000000"],
])("where virtual_op wraps, the reward numbered 0 and %s ones that share a number come as indexed", async (_, twin) => {
  // By the number that each would have had. The producer's reward is the first.
  const own = { 5: "1.000000", 9: "7.000000", 65536: "3.000000", 65541: twin };
  const virtual = Array.from({ length: 66_000 }, (_, index) =>
    curation(own[index + 2] ? "ann" : "cat", own[index + 2]),
  );
  const chain = chainWith(3, { 2: { virtual } });
  const { operations } = chain.replies(2);
  const emitted = virtual
    .filter(([, body]) => body.curator === "ann")
    .map((op) => operations.find((applied) => applied.op === op));
  const client = clientOf(startNode(chain, rocksdb([...emitted.entries()])));
  const indexed = decodeOperations(operations)
    .filter((event) => event.account === "ann")
    .reverse();
  const brief = ({ virtual_op, vesting_amount, trx_id }) => [virtual_op, vesting_amount, trx_id];
  expect(indexed.map((event) => event.virtual_op)).toEqual([9, 5, 5, 0]);
  expect((await Array.fromAsync(client.history({ ...ANN, limit: 2 }))).map(brief)).toEqual(indexed.map(brief));
  expect((await client.getRewardTotals(ANN)).totals.curation_reward.count).toBe(4);
});
