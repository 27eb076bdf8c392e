import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { formatTime } from "../../src/events/time.ts";
import { accountHistory } from "../../src/simulator/account-history.ts";
import { htmlPage, httpStatus, stuckBody } from "../../src/simulator/faults.ts";
import { busyChain, chainWith, curation, databaseWith, recordedChain, startNode } from "../support/chains.ts";
import { entriesOf, recordedNode } from "../support/histories.ts";
import { ALL_TYPES, RECORDED_ACCOUNTS, withoutPlace } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";
import { freePort, rejection } from "../support/tools.ts";

const ANY_LAG = { maxLagSeconds: 1e12 };
const plain = ({ source: _, ...event }) => withoutPlace(event);
const all = async (client, params) =>
  (await Array.fromAsync(client.history({ op_types: ALL_TYPES, ...params }))).map(plain);
const recordedApi = async (ranges = undefined, env = {}) =>
  startApi(await databaseWith(await recordedChain(), ranges), env);

test.each([
  ["rocksdb", "history"],
  ["chainbase", "history.chainbase"],
  ["rocksdb after a restart", "history.rocksdb-after-restart"],
  ["gaps in the numbering", "history", (entries) => entries.map(([index, entry]) => [index * 700, entry])],
  ["a gateway's limit of 100", "history", undefined, { maxLimit: 100 }],
])("with %s, the node gives every recorded account the indexer's events, totals and series", async (_, ...node) => {
  const indexer = new WalletHistoryClient({ indexerUrl: (await recordedApi()).url });
  const fallback = new WalletHistoryClient({ nodeUrl: (await recordedNode(...node)).url });
  for (const account of RECORDED_ACCOUNTS) {
    expect(await all(fallback, { account, limit: 3 })).toEqual(await all(indexer, { account }));
    expect((await fallback.getRewardTotals({ account })).totals).toEqual(
      (await indexer.getRewardTotals({ account })).totals,
    );
    const weekly = { account, interval: "week" };
    expect((await fallback.getRewardSeries(weekly)).series).toEqual((await indexer.getRewardSeries(weekly)).series);
  }
});

test("direction and memo select the same events from both sources, and sums refuse them", async () => {
  const indexer = new WalletHistoryClient({ indexerUrl: (await recordedApi()).url });
  const fallback = new WalletHistoryClient({ nodeUrl: (await recordedNode()).url });
  const found = { in: 0, out: 0, memo: 0 };
  for (const account of RECORDED_ACCOUNTS) {
    const whole = await all(fallback, { account });
    const memos = [...new Set(whole.map(({ memo }) => memo).filter(Boolean))];
    const byMemo = memos.flatMap((memo) => [{ memo }, { memo, direction: "in" }, { memo: `${memo} ` }]);
    for (const filter of [{ direction: "in" }, { direction: "out" }, ...byMemo]) {
      const events = await all(indexer, { account, ...filter, limit: 7 });
      expect(await all(fallback, { account, ...filter, limit: 7 })).toEqual(events);
      if (!filter.direction) expect(events).toEqual(whole.filter(({ memo }) => memo === filter.memo));
      found[filter.direction ?? "memo"] += events.length;
    }
  }
  expect(Math.min(...Object.values(found))).toBeGreaterThan(0);
  for (const client of [indexer, fallback]) {
    for (const bad of [{ direction: "up" }, { memo: "" }, { memo: 7 }])
      expect((await rejection(all(client, { account: "alice", ...bad }))).code).toBe(-32602);
    for (const filter of [{ direction: "in" }, { memo: "a" }])
      expect((await rejection(client.getRewardTotals({ account: "alice", ...filter }))).code).toBe(-32602);
  }
});

test("any filter, page size and changes of source lose and repeat nothing, over a long history with restarts", async () => {
  const chain = busyChain(2500);
  const doubledRuns = [
    [1, 700],
    [681, 1500],
    [1500, 2490],
    [2470, 2500],
  ].flatMap(([first, last]) => blockNumbers({ first, last }));
  const entries = entriesOf(chain, "user-1", doubledRuns);
  const node = startNode(
    chain,
    accountHistory(() => entries, { kind: "rocksdb" }),
  );
  const api = await startApi(await databaseWith(chain));
  const clients = [new WalletHistoryClient({ indexerUrl: api.url }), new WalletHistoryClient({ nodeUrl: node.url })];
  const time = fc.integer({ min: 0, max: 7500 }).map((seconds) => chain.header(1).time + seconds);
  const filter = fc.record({
    times: fc.tuple(time, time).map((times) => times.sort()),
    op_types: fc.constantFrom(null, ["transfer"], ["curation_reward", "claim_reward_balance"]),
    counterparty: fc.constantFrom(null, null, "user-2"),
    limit: fc.integer({ min: 20, max: 200 }),
  });
  await fc.assert(
    fc.asyncProperty(filter, fc.array(fc.nat(1), { minLength: 1 }), async ({ times, ...rest }, turns) => {
      const params = { account: "user-1", from: formatTime(times[0]), to: formatTime(times[1]), ...rest };
      const items = [];
      for (let cursor = null, turn = 0; cursor || turn === 0; turn++) {
        const page = await clients[turns[turn % turns.length]].getWalletHistory({ ...params, cursor });
        items.push(...page.items.map(plain));
        cursor = page.next_cursor;
      }
      expect(items).toEqual((await api.history(params)).map(plain));
    }),
    { numRuns: 15 },
  );
});

const refusing =
  (code, message) =>
  ({ calls, respond }) =>
    respond([calls[0].method.endsWith("get_status") ? { result: { lag_seconds: 0 } } : { error: { code, message } }]);
const fakeIndexer = (misbehaviour) => async () => ({ indexerUrl: startNode(busyChain(1), misbehaviour).url });

test.each([
  ["is down", async () => ({ indexerUrl: `http://127.0.0.1:${freePort()}` }), /no reply/],
  ["hangs", async () => ({ ...(await fakeIndexer(stuckBody)()), timeoutMs: 1000 }), /no usable reply/],
  ["is a broken proxy", fakeIndexer(httpStatus(502)), /HTTP 502/],
  ["sends HTML", fakeIndexer(htmlPage), /no usable reply/],
  ["is a plain node", fakeIndexer(undefined), /Could not find API/],
  ["limits the rate", fakeIndexer(refusing(-32600, "rate limit exceeded")), /rate limit/],
  ["is busy", fakeIndexer(refusing(-32603, "server busy")), /server busy/],
  ["lags", async () => ({ indexerUrl: (await recordedApi()).url }), /behind/],
  ["is incomplete", async () => ({ indexerUrl: (await recordedApi([[100, 321]])).url, ...ANY_LAG }), /incomplete/],
  [
    "serves a part",
    async () => ({ indexerUrl: (await recordedApi([[100, 321]], { WALLET_API_ALLOW_PARTIAL: "1" })).url, ...ANY_LAG }),
    /incomplete/,
  ],
])("when the indexer %s, the node answers, and the caller is told", async (_, options, reason) => {
  const client = new WalletHistoryClient({ nodeUrl: (await recordedNode()).url, ...(await options()) });
  const told = { source: "node", fallback_reason: expect.stringMatching(reason) };
  expect(await client.getRewardTotals({ account: "alice" })).toMatchObject(told);
  expect(await client.getWalletHistory({ account: "alice", limit: 200 })).toMatchObject(told);
});

test("a malformed request never reaches the node, and a good one is the indexer's", async () => {
  let asked = 0;
  const nodeUrl = startNode(busyChain(1), () => void asked++).url;
  const client = new WalletHistoryClient({ indexerUrl: (await recordedApi()).url, nodeUrl, ...ANY_LAG });
  for (const bad of [
    { account: "!" },
    { cursor: "x" },
    { from: "2020-02-30" },
    { form: "2020" },
    { from: "2021-01-01", to: "2019-01-01" },
  ]) {
    expect((await rejection(client.getWalletHistory({ account: "alice", ...bad }))).code).toBe(-32602);
  }
  for (const method of ["getAuthorRewards", "getCurationRewards", "getStatus"])
    expect((await client[method]({ account: " @Alice" })).source).toBe("indexer");
  expect(asked).toBe(0);
});

test("the fallback stops at the irreversible block", async () => {
  const node = await recordedNode();
  node.chain.reversibleBlocks = 321 - 60;
  const client = new WalletHistoryClient({ nodeUrl: node.url });
  const indexed = await all(new WalletHistoryClient({ indexerUrl: (await recordedApi([[1, 60]])).url }), {
    account: "alice",
  });
  expect(await all(client, { account: "alice" })).toEqual(indexed);
  expect(await client.getStatus()).toMatchObject({ source: "node", indexed_block: 60, head_block: 321 });
});

test("a pruned history is not given as whole, but serves the period that it has", async () => {
  const pruned = new WalletHistoryClient({
    nodeUrl: (await recordedNode("history.chainbase", (entries) => entries.slice(-30))).url,
  });
  const whole = new WalletHistoryClient({ nodeUrl: (await recordedNode()).url });
  expect((await rejection(pruned.getRewardTotals({ account: "alice" }))).message).toStartWith("history incomplete");
  expect((await rejection(all(pruned, { account: "alice" }))).message).toStartWith("history incomplete");
  const recent = { account: "alice", from: (await all(whole, { account: "alice" }))[0].timestamp };
  expect(await all(pruned, recent)).toEqual(await all(whole, recent));
});

test("a doubled reward counts once, even when its copies have different leftover transaction ids", async () => {
  const chain = chainWith(3, { 2: { virtual: [curation("ann", "2.500000")] } });
  const [[, reward]] = entriesOf(chain, "ann");
  const node = startNode(
    chain,
    accountHistory(
      () => [
        [0, reward],
        [1, { ...reward, trx_id: "ab".repeat(20) }],
      ],
      { kind: "rocksdb" },
    ),
  );
  const { totals } = await new WalletHistoryClient({ nodeUrl: node.url }).getRewardTotals({ account: "ann" });
  expect(totals.curation_reward).toMatchObject({ vesting_amount: "2.500000", count: 1 });
});
