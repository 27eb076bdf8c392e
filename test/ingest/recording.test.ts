import { expect, test } from "bun:test";
import { cleanContents, fixture, recordedChain, startNode } from "../support/chains.ts";
import { contentsOf, createDatabase } from "../support/database.ts";
import {
  ALL_TYPES,
  eventsInHistory,
  RECORDED_ACCOUNTS,
  RECORDED_HARDFORK_7,
  totalsOf,
  withIds,
  withoutPlace,
} from "../support/oracle.ts";
import { startApi, startTail } from "../support/services.ts";

test("every account's events and totals agree with the node's own account history", async () => {
  const database = await createDatabase();
  await startTail(database, startNode(await recordedChain())).reach(321);
  const api = await startApi(database);
  let compared = 0;
  for (const account of RECORDED_ACCOUNTS) {
    const expected = eventsInHistory(account, await Bun.file(fixture(`history/${account}.json`)).json());
    expect((await api.history({ account, op_types: ALL_TYPES })).map(withoutPlace)).toEqual(expected);
    expect((await api.history({ account, op_types: ALL_TYPES, limit: 3 })).map(({ id }) => id)).toEqual(
      withIds(expected).map(({ id }) => id),
    );
    const byDefault = expected.filter((event) => !/^(escrow|proposal)/.test(event.op_type));
    expect((await api.history({ account })).map(withoutPlace)).toEqual(byDefault);
    expect((await api.call("get_reward_totals", { account })).totals).toEqual(totalsOf(expected, RECORDED_HARDFORK_7));
    compared += expected.length;
  }
  expect(compared).toBe((await contentsOf(database)).events.length);
});

test("the recording from the restarted node gives the rows of the clean one", async () => {
  const database = await createDatabase();
  const node = startNode(await recordedChain(fixture("ops.rocksdb-after-restart.jsonl")));
  const tail = startTail(database, node);
  await tail.reach(321);
  expect(await contentsOf(database)).toEqual(await cleanContents(await recordedChain()));
  const warnings = tail.logged(new RegExp(`${node.url} sent doubled blocks`));
  expect(warnings.flatMap((line) => line.blocks)).toEqual(Array.from({ length: 20 }, (_, index) => 49 + index));
});
