import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { formatTime } from "../../src/events/time.ts";
import { accountHistory } from "../../src/simulator/account-history.ts";
import { blocksOf, chainWith, databaseWith, openWriter, recordedChain, startNode } from "../support/chains.ts";
import { createDatabase } from "../support/database.ts";
import { startApi } from "../support/services.ts";
import { rest } from "../support/v2.ts";

const reward = (amount) => [
  "author_reward",
  { author: "ann", permlink: "a-post", blurt_payout: `${amount} BLURT`, vesting_payout: "1.000000 VESTS" },
];
const hardfork = (hardfork_id) => ["hardfork", { hardfork_id }];
const CONTENTS = {
  2: { virtual: [hardfork(6)] },
  4: { virtual: [reward("1.000")] },
  6: { virtual: [reward("0.200"), hardfork(7)] },
  7: { virtual: [reward("0.030")] },
};
const sums = ({ totals }) => [totals.author_reward.amount, totals.author_reward.uncredited_amount];

function nodeClient(chain, withHardforks = true) {
  const operations = blocksOf(chain).flatMap(({ number }) => chain.replies(number).operations);
  const typeOf = { ann: "author_reward", initblurt: withHardforks && "hardfork" };
  const entriesOf = (account) => [...operations.filter(({ op }) => op[0] === typeOf[account]).entries()];
  return new WalletHistoryClient({ nodeUrl: startNode(chain, accountHistory(entriesOf, { kind: "rocksdb" })).url });
}

test("liquid author rewards are uncredited through hardfork 7's own block, from the indexer and from a node", async () => {
  const chain = chainWith(9, CONTENTS);
  const api = await startApi(await databaseWith(chain));
  const time = (block) => formatTime(chain.header(block).time);
  for (const client of [new WalletHistoryClient({ indexerUrl: api.url }), nodeClient(chain)]) {
    for (const [period, expected] of [
      [{}, ["1.230", "1.200"]],
      [{ to: time(6) }, ["1.000", "1.000"]],
      [{ from: time(6) }, ["0.230", "0.200"]],
      [{ from: time(7) }, ["0.030", "0.000"]],
    ]) {
      expect(sums(await client.getRewardTotals({ account: "ann", ...period }))).toEqual(expected);
      expect((await client.getRewardSeries({ account: "ann", ...period })).series.map(sums)).toEqual([expected]);
    }
  }
  expect((await rest(api, "wallet/reward-totals?account=ann")).totals.authorReward.uncreditedAmount).toBe("1.200");
});

test("it is null while the hardforks are unknown, unless there was nothing to credit", async () => {
  const [chain, database] = [chainWith(9, CONTENTS), await createDatabase()];
  const writer = await openWriter(database, chain);
  await writer.write(blocksOf(chain, 1, 3));
  await writer.write(blocksOf(chain, 4).map((block) => ({ ...block, production: undefined })));
  const indexer = new WalletHistoryClient({ indexerUrl: (await startApi(database)).url });
  for (const client of [indexer, nodeClient(chain, false)]) {
    expect(sums(await client.getRewardTotals({ account: "ann" }))).toEqual(["1.230", null]);
    expect(sums(await client.getRewardTotals({ account: "bob" }))).toEqual(["0.000", "0.000"]);
  }
});

test("a node that is still under hardfork 6 has credited none", async () => {
  expect(sums(await nodeClient(chainWith(5, CONTENTS)).getRewardTotals({ account: "ann" }))).toEqual([
    "1.000",
    "1.000",
  ]);
});

test("on the 321-block recording, alice was never paid 42.053", async () => {
  const api = await startApi(await databaseWith(await recordedChain()));
  expect(sums(await api.call("get_reward_totals", { account: "alice" }))[1]).toBe("42.053");
});
