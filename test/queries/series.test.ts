import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { formatTime } from "../../src/events/time.ts";
import { busyChain, databaseWith } from "../support/chains.ts";
import { totalsOf } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";

const START = Date.UTC(2023, 11, 1) / 1000;
const chain = busyChain(600, { timeOf: (number) => START + 17_000 * number });

function startOf(timestamp, interval) {
  const day = new Date(timestamp.slice(0, 10));
  while ((interval === "week" && day.getUTCDay() !== 1) || (interval === "month" && day.getUTCDate() !== 1))
    day.setUTCDate(day.getUTCDate() - 1);
  return day.toISOString().replace(".000", "");
}

test("a series over any period is its events, added up by UTC day, week or month", async () => {
  const api = await startApi(
    await databaseWith(chain, [
      [1, 500],
      [503, 600],
    ]),
    { WALLET_API_ALLOW_PARTIAL: "true" },
  );
  const time = fc.integer({ min: START, max: START + 17_000 * 600 });
  await fc.assert(
    fc.asyncProperty(time, time, fc.constantFrom("day", "week", "month"), async (a, b, interval) => {
      const params = { account: "user-1", from: formatTime(Math.min(a, b)), to: formatTime(Math.max(a, b)) };
      const rewards = (await api.history(params)).filter((event) => event.op_type.includes("reward")).reverse();
      const expected = [...Map.groupBy(rewards, (event) => startOf(event.timestamp, interval))];
      const { series } = await api.call("get_reward_series", { ...params, interval });
      expect(series).toEqual(expected.map(([start, events]) => ({ start, totals: totalsOf(events) })));
    }),
    { numRuns: 40 },
  );
  expect((await api.reply("get_reward_series", { account: "user-1", interval: "year" })).error.message).toStartWith(
    "invalid interval",
  );
});

test("counterparty gives what passed between two accounts, and is refused where it cannot apply", async () => {
  const api = await startApi(await databaseWith(chain));
  const between = (await api.history({ account: "user-1" })).filter((event) => event.counterparty === "user-2");
  expect(between.length).toBeGreaterThan(5);
  expect(await api.history({ account: "user-1", counterparty: " @User-2", limit: 2 })).toEqual(between);
  expect(await api.history({ account: "user-1", counterparty: "nobody" })).toEqual([]);
  expect((await api.reply("get_reward_totals", { account: "user-1", counterparty: "user-2" })).error.code).toBe(-32602);
});
