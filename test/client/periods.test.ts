import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { accountHistory } from "../../src/simulator/account-history.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { busyChain, databaseWith, startNode } from "../support/chains.ts";
import { entriesOf } from "../support/histories.ts";
import { ledgerOf } from "../support/ledger.ts";
import { withoutPlace } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";
import { rejection } from "../support/tools.ts";

const [HEAD, DAY] = [200, 86_400];
const account = "user-1";

/** A block every five days, up to the present. */
async function sources(env = {}, ranges = undefined) {
  const now = Math.floor(Date.now() / 1000);
  const chain = busyChain(HEAD, { timeOf: (number) => now - (HEAD - number) * 5 * DAY });
  const entries = entriesOf(chain, account);
  const nodeUrl = startNode(
    chain,
    accountHistory(() => entries, { kind: "rocksdb" }),
  ).url;
  const indexerUrl = (await startApi(await databaseWith(chain, ranges), env)).url;
  const sent = [];
  const counting = (url, init) => sent.push(url) && fetch(url, init);
  return {
    indexer: new WalletHistoryClient({ indexerUrl, fetch: counting }),
    node: new WalletHistoryClient({ nodeUrl }),
    both: new WalletHistoryClient({ indexerUrl, nodeUrl, maxLagSeconds: 1e12 }),
    daysAgo: (days) => new Date((now - days * DAY) * 1000).toISOString(),
    sent,
  };
}

async function answersOf(client, params) {
  const pages = [];
  for (let cursor = null; cursor || pages.length === 0; ) {
    const page = await client.getWalletHistory({ ...params, limit: 7, cursor });
    pages.push(page.items.map(withoutPlace));
    cursor = page.next_cursor;
  }
  const { totals, from, to } = await client.getRewardTotals(params);
  const { series } = await client.getRewardSeries({ ...params, interval: "month" });
  return { pages, totals, from, to, series };
}

test.each(["366", "100"])("with a cap of %s days, both sources give the same for any longer period", async (cap) => {
  const { indexer, node, daysAgo, sent } = await sources({ WALLET_API_MAX_RANGE_DAYS: cap });
  const always = { account, from: "1900-01-01", to: "9999-01-01" };
  for (const params of [{ account, from: daysAgo(800), to: daysAgo(70) }, always]) {
    const expected = await answersOf(node, params);
    expect(expected.series.length).toBeGreaterThan(12);
    expect(await answersOf(indexer, params)).toEqual(expected);
  }
  for (const empty of [
    { account, from: "1990-01-01", to: "2000-01-01" },
    { account, from: "3000-01-01", to: "4000-01-01" },
  ])
    expect(await answersOf(indexer, empty)).toEqual(await answersOf(node, empty));
  sent.length = 0;
  await indexer.getRewardTotals(always);
  expect(sent.length).toBeLessThanOrEqual(Math.ceil(1000 / Number(cap)) + 1);
});

test.each([
  ["starts late", [[100, HEAD]], {}],
  ["ends early", [[1, 100]], {}],
  ["ends early, and is served anyway", [[1, 100]], { WALLET_API_ALLOW_PARTIAL: "true" }],
])("when the index %s, the node answers for a period that it does not cover", async (_, ranges, env) => {
  const { both, node, daysAgo } = await sources(env, ranges);
  const params = { account, from: daysAgo(800), to: daysAgo(70) };
  expect(await both.getRewardTotals(params)).toMatchObject({
    source: "node",
    fallback_reason: expect.stringContaining("history incomplete"),
  });
  expect(await answersOf(both, params)).toEqual(await answersOf(node, params));
});

test("both sources refuse to filter sums by counterparty", async () => {
  const { indexer, node } = await sources();
  for (const client of [indexer, node])
    for (const method of ["getRewardTotals", "getRewardSeries"])
      expect(await rejection(client[method]({ account, counterparty: "user-2" }))).toMatchObject({
        code: -32602,
        message: expect.stringContaining("counterparty"),
      });
});

test("the ledger and its series for a period over the cap are those of an indexer with no cap", async () => {
  const chain = await ledgerChain({ head: 700 });
  const database = await databaseWith(chain);
  await ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE).build();
  const capped = await startApi(database, { WALLET_API_MAX_RANGE_DAYS: "31" });
  const uncapped = await startApi(database, { WALLET_API_MAX_RANGE_DAYS: "36500" });
  const client = new WalletHistoryClient({ indexerUrl: capped.url });
  const timeOf = (block) => new Date(chain.header(block).time * 1000);
  // These start and end within a day, of whose witness pay they take only a part.
  const periods = [30, 290, 410].map((block) => ({ from: timeOf(block), to: timeOf(690) }));
  for (const period of [...periods, { from: "2019-01-01", to: "2021-01-01" }])
    for (const account of ["alice", "initblurt"]) {
      const params = { account, ...period };
      expect((await capped.reply("get_ledger", params)).error.message).toContain("more than 31 days apart");
      const entries = await uncapped.history(params, "get_ledger");
      expect(entries.length).toBeGreaterThan(7);
      for (const limit of [1, 7, 200])
        expect(await Array.fromAsync(client.ledger({ ...params, limit }))).toEqual(entries);
      for (const interval of ["day", "week", "month"])
        expect(await client.getBalanceSeries({ ...params, interval })).toEqual({
          ...(await uncapped.call("get_balance_series", { ...params, interval })),
          source: "indexer",
        });
    }
});
