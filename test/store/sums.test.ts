import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { kindId } from "../../src/events/kinds.ts";
import { blocksOf, busyChain, chainWith, curation, databaseWith, openWriter } from "../support/chains.ts";
import { contentsOf, createDatabase } from "../support/database.ts";
import { totalsOf } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";

test("racing writers, while streams become summed, leave sums that give the totals of the events", async () => {
  const chain = busyChain(2400, { timeOf: (number) => 1_600_000_000 + 700 * number });
  const database = await createDatabase();
  const writers = await Promise.all([0, 1, 2].map(() => openWriter(database, chain)));
  const starts = Array.from({ length: 60 }, (_, index) => 1 + 40 * index);
  const [shuffled] = await fc.sample(fc.shuffledSubarray(starts, { minLength: 60 }), { numRuns: 1 });
  await Promise.all(shuffled.map((first, index) => writers[index % 3].write(blocksOf(chain, first, first + 39))));
  const [{ summed, streams }] = await database.sql`
    select (select count(*) from summed_streams)::integer as summed, count(distinct stream)::integer as streams
    from wallet_operation_events where stream & 63 in (22, 26, 28, 30)`;
  expect(summed).toBeGreaterThan(5);
  expect(streams - summed).toBeGreaterThan(5);
  expect((await contentsOf(database)).wrongSums).toEqual([]);

  const api = await startApi(database);
  const periods = [
    {},
    { from: "2020-09-15T07:00:00Z", to: "2020-09-28T21:30:00Z" },
    { from: "2020-09-20", to: "2020-09-21" },
  ];
  for (let rank = 1; rank <= 12; rank++) {
    for (const period of periods) {
      const params = { account: `user-${rank}`, ...period };
      expect((await api.call("get_reward_totals", params)).totals).toEqual(totalsOf(await api.history(params)));
    }
  }
});

test("sums keep every digit, past the 24 that one amount may have", async () => {
  const virtual = Array.from({ length: 2000 }, () => curation("alice", `${"9".repeat(24)}.999999`));
  const database = await databaseWith(chainWith(1, { 1: { virtual } }));
  expect(await database.sql`select from daily_rewards`).toHaveLength(1);
  const { totals } = await (await startApi(database)).call("get_reward_totals", { account: "alice" });
  expect(totals.curation_reward.vesting_amount).toBe(`1${"9".repeat(27)}.998000`);
});

test("a type id that would reach into the next account's keys is refused", () => {
  expect(kindId(31, 1)).toBe(63);
  expect(() => kindId(32)).toThrow("next account");
});
