import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { formatTime } from "../../src/events/time.ts";
import { seededRandom } from "../../src/simulator/random.ts";
import { chainWith, curation } from "../support/chains.ts";
import { historyNode } from "../support/histories.ts";
import { rejection } from "../support/tools.ts";

const ANN = { account: "ann" };
const REWARDED = [50, 150, 250, 290];
const contents = Object.fromEntries(REWARDED.map((block) => [block, { virtual: [curation("ann", "1.000000")] }]));
const rewardedUpTo = (last) => REWARDED.filter((block) => block <= last);
const readsHistory = (body) => body.includes("get_account_history");

/** A client of two nodes, at blocks 301 and 201. `isLate` sends a request to the second, or gives a reply of its own. */
function clientOf(isLate) {
  const [ahead, behind] = [301, 201].map((head) => historyNode(chainWith(head, contents)));
  return new WalletHistoryClient({
    nodeUrl: ahead.url,
    async fetch(_, init) {
      const late = isLate(init.body);
      return late instanceof Response ? late : fetch((late ? behind : ahead).url, init);
    },
  });
}

const refusingBatches = (isLate) => (body) => (body.startsWith("[") ? new Response("", { status: 406 }) : isLate(body));

/** The window that each kind of answer states, once its content is seen to be whole up to there. */
async function windowsOf(client) {
  const [page, totals, series] = [
    await client.getCurationRewards(ANN),
    await client.getRewardTotals(ANN),
    await client.getRewardSeries({ ...ANN, interval: "day" }),
  ];
  const windows = [page, totals, series].map(({ indexer }) => indexer.indexed_block);
  expect(page.items.map(({ block_num }) => block_num).reverse()).toEqual(rewardedUpTo(windows[0]));
  expect(totals.totals.curation_reward.count).toBe(rewardedUpTo(windows[1]).length);
  expect(series.series[0].totals.curation_reward.count).toBe(rewardedUpTo(windows[2]).length);
  return windows;
}

/** The blocks of the events that a subscription gives, until it reports `last`. Every report must be true. */
async function follow(client, after, last, onError = undefined) {
  const [blocks, stop] = [[], new AbortController()];
  const onProgress = (block) => {
    expect(blocks).toEqual(rewardedUpTo(block).filter((number) => number > after));
    if (block >= last) stop.abort();
  };
  const options = { after, retryMs: 1, signal: stop.signal, onProgress, onError };
  for await (const event of client.subscribe({ ...ANN, op_types: ["curation_reward"] }, options))
    blocks.push(event.block_num);
  return blocks;
}

test.each([
  ["always gives the history", readsHistory],
  ["always gives the history, and batches are refused", refusingBatches(readsHistory)],
])("when the node that is behind %s, the window ends at the newest entry", async (_, isLate) => {
  const client = clientOf(isLate);
  expect(await windowsOf(client)).toEqual([150, 150, 150]);
  const to = formatTime(chainWith(400, {}).header(400).time);
  expect((await rejection(client.getRewardTotals({ ...ANN, to }))).reason).toBe("incomplete");
});

test.each([2, 3, 5])(
  "when one request in %d, at random, goes to the node that is behind, every answer is whole",
  async (every) => {
    const random = seededRandom(every);
    const client = clientOf(() => random() < 1 / every);
    const windows = [];
    for (let round = 0; round < 8; round++) windows.push(...(await windowsOf(client)));
    expect(windows).toContain(301);
    expect(await follow(client, 0, 301)).toEqual(REWARDED);
  },
);

test.each([0, 240, 285])("a subscription after block %d waits for a history that is behind", async (after) => {
  const errors = [];
  const client = clientOf((body) => errors.length < 2 && readsHistory(body));
  const blocks = await follow(client, after, 301, ({ reason }) => errors.push(reason));
  expect([blocks, errors]).toEqual([REWARDED.filter((block) => block > after), ["incomplete", "incomplete"]]);
});

test("a subscription gets past the account's last event on a node that refuses batches", async () => {
  expect(await follow(clientOf(refusingBatches(() => false)), 0, 301)).toEqual(REWARDED);
});
