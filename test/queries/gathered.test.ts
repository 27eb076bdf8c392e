import { expect, test } from "bun:test";
import { AnswerCache } from "../../src/queries/answer-cache.ts";
import { History } from "../../src/queries/history/history.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { dailyRewards } from "../../src/store/derived/daily-rewards.ts";
import { rewindProjections } from "../../src/store/projections.ts";
import { builtLedger, namesOf } from "../support/ledger.ts";
import { seal, sealEnv } from "../support/operators.ts";

const OPTIONS = { maxRangeDays: 36_500, defaultLimit: 50, maxLimit: 200, allowPartial: false };
const chain = await ledgerChain();
const names = [...namesOf(chain), "nobody"];
const settled = (asking) => asking.catch((error) => error.message);

test("questions that are asked together get what each gets alone, refusals included", async () => {
  const { reader, ask } = await builtLedger(chain);
  const history = new History(reader, OPTIONS, async () => undefined, new AnswerCache(reader, 1));
  const questions = names.flatMap((account, place) => {
    const to = `2021-0${1 + (place % 9)}-11`;
    return [
      () => history.page({ account, limit: 1 + place }),
      () => history.page({ account, from: "2020-12-01", to: "2021-03-01" }),
      () => history.page({ account, counterparty: names[(3 * place) % 9] }),
      () => history.page({ account, memo: ["thanks", "rent"][place % 2] }),
      () => ask.balances({ account, at: to }),
      () => ask.page({ account, limit: 5 + place, to }),
    ];
  });
  const alone = [];
  for (const question of questions) alone.push(await settled(question()));
  expect(alone.filter((answer) => typeof answer === "string").length).toBeGreaterThan(0);
  const [together, left] = [[], questions.entries()];
  const asker = async () => {
    for (const [place, question] of left) together[place] = await settled(question());
  };
  await Promise.all(Array.from({ length: 16 }, asker));
  expect(together).toEqual(alone);
});

test("lifetime totals come from the seal, and are those of the events, with what was never credited", async () => {
  const { reader, database } = await builtLedger(chain);
  const history = new History(reader, OPTIONS, async () => undefined);
  const totals = () => Promise.all(names.map((account) => history.totals({ account })));
  const added = await totals();
  expect(added.some(({ totals }) => Number(totals.author_reward.uncredited_amount) > 0)).toBe(true);
  // The last 274 blocks stay unsealed.
  await seal(database, sealEnv({ PROOF_SEGMENT_BLOCKS: "500" }));
  expect(await totals()).toEqual(added);
  await database.sql`insert into summed_streams select distinct stream from wallet_operation_events where stream & 63 = 26 on conflict do nothing`;
  await dailyRewards.verify(database.sql, true);
  expect(await totals()).toEqual(added);
  await database.sql`update account_states set rewards = '1' || rewards`;
  expect(await totals()).not.toEqual(added);
  await rewindProjections(database.sql, 900);
  expect((await totals()).map(({ totals }) => totals)).toEqual(added.map(({ totals }) => totals));
});
