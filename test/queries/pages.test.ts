import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { GENESIS_TIME } from "../../src/simulator/chain.ts";
import {
  blocksOf,
  busyChain,
  chainWith,
  curation,
  databaseWith,
  eventsWithIds,
  openWriter,
  recordedChain,
  transfer,
} from "../support/chains.ts";
import { createDatabase } from "../support/database.ts";
import { ALL_TYPES, totalsOf } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";

const DAY = 86_400;
const iso = (seconds) => new Date(seconds * 1000).toISOString();
const secondsOf = (event) => Date.parse(event.timestamp) / 1000;
const INCOMPLETE = { code: -32603, message: "history incomplete" };

// Runs of ten blocks, half a day apart, that straddle midnight and noon.
const timeOf = (number) => GENESIS_TIME + DAY + Math.floor(number / 10) * (DAY / 2) + ((number % 10) - 5) * 3;
const spreadChain = () => busyChain(300, { timeOf });

function eventsOf(chain, account, first = 1, last = chain.head) {
  const events = eventsWithIds(chain, first, last);
  return events
    .filter((event) => event.account === account)
    .map(({ extra: _, trx_in_block: __, ...event }) => event)
    .reverse();
}

const moment = fc.oneof(
  fc.tuple(fc.nat(305), fc.constantFrom(-1, -0.5, 0, 0, 0.5, 1)).map(([block, shift]) => timeOf(block) + shift),
  fc.nat(20).map((day) => GENESIS_TIME + day * DAY),
);
const periods = fc.tuple(fc.option(moment), fc.option(moment)).map(([one, other]) => {
  const [from, to] = one && other && one > other ? [other, one] : [one, other];
  const holds = (event) => secondsOf(event) >= (from ?? 0) && secondsOf(event) < (to ?? Infinity);
  return { params: { from: from && iso(from), to: to && iso(to) }, holds };
});

test.each([
  ["the whole chain", "1-300", 1, 300],
  ["a window with other blocks stored around it", "1-42 47-203 206-300", 47, 203],
])("over %s, any page size gives the same history, and totals equal the sum of events", async (_, ...stored) => {
  const [ranges, first, last] = stored;
  const chain = spreadChain();
  const database = await databaseWith(
    chain,
    ranges.split(" ").map((range) => range.split("-").map(Number)),
  );
  await database.sql`update indexer_state set checkpoint = ${last}`;
  const api = await startApi(database, { WALLET_API_ALLOW_PARTIAL: "true" });
  const accounts = fc.constantFrom("user-1", "user-2", "user-9");
  const property = fc.asyncProperty(
    accounts,
    periods,
    fc.integer({ min: 3, max: 250 }),
    fc.subarray(ALL_TYPES),
    accounts,
    async (account, { params, holds }, limit, op_types, counterparty) => {
      const events = eventsOf(chain, account, first, last).filter(holds);
      const wanted = events.filter((event) => op_types.length === 0 || op_types.includes(event.op_type));
      expect(await api.history({ account, ...params, limit, op_types })).toEqual(wanted);
      expect(await api.history({ account, ...params, limit, op_types, counterparty })).toEqual(
        wanted.filter((event) => event.counterparty === counterparty),
      );
      expect(await api.call("get_reward_totals", { account, ...params })).toMatchObject({
        totals: totalsOf(events),
        indexer: { first_block: first, indexed_block: last },
      });
    },
  );
  await fc.assert(property, { numRuns: 150 });
});

test("on the recording, what passed between any two accounts is that part of the history, one event a page", async () => {
  const chain = await recordedChain();
  const api = await startApi(await databaseWith(chain));
  const events = blocksOf(chain).flatMap((block) => block.events.filter((event) => event.counterparty));
  const pairs = new Set(events.map(({ account, counterparty }) => `${account} ${counterparty}`));
  expect(pairs).toContain("alice alice");
  for (const [account, counterparty] of [...pairs].map((pair) => pair.split(" ")))
    expect(await api.history({ account, counterparty, limit: 1, op_types: ALL_TYPES })).toEqual(
      eventsOf(chain, account).filter((event) => event.counterparty === counterparty),
    );
});

test("2,001 events page through exactly once, with pages ending inside blocks and new events arriving", async () => {
  const three = { virtual: [curation("alice"), curation("alice"), curation("alice")] };
  const chain = chainWith(700, Array(701).fill(three));
  const database = await databaseWith(chain, [[1, 667]]);
  const [api, writer] = [await startApi(database), await openWriter(database, chain)];
  const items = [];
  let cursor = null;
  for (let block = 668; cursor || items.length === 0; block++) {
    const page = await api.call("get_curation_rewards", { account: "alice", limit: 100, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
    await writer.write(blocksOf(chain, block, block));
  }
  expect(items).toHaveLength(2001);
  expect(items).toEqual(eventsOf(chain, "alice", 1, 667));
});

test("a transfer behind 5,000 rewards is on the first page of transfers", async () => {
  const rewards = { virtual: Array(5000).fill(curation("alice")) };
  const api = await startApi(
    await databaseWith(chainWith(2, { 1: { transactions: [[transfer("bob", "alice")]] }, 2: rewards })),
  );
  const page = await api.call("get_wallet_history", { account: "alice", op_types: ["transfer"], limit: 20 });
  expect(page).toMatchObject({ items: [{ op_type: "transfer", counterparty: "bob" }], next_cursor: null });
});

test("3,000 rewards of 0.000001 VESTS in a week, and one a second before it, total exactly 0.003000", async () => {
  const week = GENESIS_TIME + 10 * DAY;
  const contents = Array(3002).fill({ virtual: [curation("alice")] });
  const chain = chainWith(3030, contents, { timeOf: (number) => (number < 2 ? week - 1 : week + (number - 2) * 200) });
  const api = await startApi(await databaseWith(chain));
  expect(await api.call("get_reward_totals", { account: "alice", from: "2020-07-14", to: "2020-07-21" })).toMatchObject(
    {
      from: "2020-07-14T00:00:00Z",
      to: "2020-07-21T00:00:00Z",
      totals: { curation_reward: { vesting_amount: "0.003000", count: 3000 } },
    },
  );
});

test("a part of the history never passes for the whole", async () => {
  const chain = spreadChain();
  const api = await startApi(await databaseWith(chain, [[101, 300]]));
  const account = "user-1";
  expect(await api.call("get_status")).toMatchObject({ first_block: 101, indexed_block: 300, complete: false });
  expect((await api.call("get_wallet_history", { account, limit: 5 })).next_cursor).toBeString();
  expect((await api.reply("get_wallet_history", { account: "nobody" })).error).toEqual(INCOMPLETE);
  for (const method of ["get_reward_totals", "get_author_rewards"]) {
    expect((await api.reply(method, { account })).error).toEqual(INCOMPLETE);
    expect((await api.reply(method, { account, from: iso(timeOf(101) - 1) })).error).toEqual(INCOMPLETE);
    expect((await api.reply(method, { account, from: iso(timeOf(101)) })).error).toBeUndefined();
  }
});

test("before anything is stored the blocks are 0 and the times the epoch", async () => {
  const api = await startApi(await createDatabase());
  expect(await api.call("get_status")).toEqual({
    first_block: 0,
    indexed_block: 0,
    first_time: "1970-01-01T00:00:00Z",
    indexed_time: "1970-01-01T00:00:00Z",
    complete: false,
    lag_seconds: expect.any(Number),
    ledger_block: 0,
  });
  expect((await api.reply("get_wallet_history", { account: "alice" })).error).toEqual(INCOMPLETE);
});
