import { expect, test } from "bun:test";
import { migrate } from "../../src/store/migrate.ts";
import { busyChain, databaseWith, startNode } from "../support/chains.ts";
import { createDatabase } from "../support/database.ts";
import { startApi } from "../support/services.ts";
import { until } from "../support/tools.ts";

test("the head of a slow node is there at the first call", async () => {
  const node = startNode(busyChain(30), () => Bun.sleep(400));
  const api = await startApi(await databaseWith(busyChain(10)), { BLURT_RPC_URL: node.url });
  await Bun.sleep(1500);
  expect(await api.call("get_status")).toMatchObject({ head_block: 30, lag_blocks: 20 });
});

test("the head never comes from a node of another chain", async () => {
  const nodes = [startNode(busyChain(5, { chainId: "a".repeat(64) })), startNode(busyChain(30))];
  const api = await startApi(await databaseWith(busyChain(10)), {
    BLURT_RPC_URL: nodes.map((node) => node.url).join(),
  });
  expect(await until(async () => (await api.call("get_status")).head_block)).toBe(30);
});

test("the log tells an unmigrated database from an unreachable one, and says when it works again", async () => {
  const database = await createDatabase({ template: "unmigrated" });
  const api = await startApi(database);
  await migrate(database.writer);
  await api.call("get_status");
  expect(api.logged(/database/).map((line) => line.msg)).toEqual([
    expect.stringMatching(/^the database schema is version 0/),
    "the database is working again",
  ]);
});

test("an id beyond a float is echoed exactly, and totals refuse bad fields that they do not use", async () => {
  const api = await startApi(await databaseWith(busyChain(3)));
  const reply = await api.post('{"jsonrpc":"2.0","id":9007199254740993,"method":"wallet_history.get_status"}');
  expect(await reply.text()).toEndWith('"id":9007199254740993}');
  for (const bad of [{ limit: 0 }, { cursor: "x" }, { op_types: ["nope"] }]) {
    expect((await api.reply("get_reward_totals", { account: "alice", ...bad })).error.code).toBe(-32602);
  }
});
