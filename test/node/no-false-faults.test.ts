import { expect, test } from "bun:test";
import { bookkeepingChain } from "../../src/simulator/bookkeeping-chain.ts";
import { busyChain, cleanContents, startNode } from "../support/chains.ts";
import { runCommand, startCommand } from "../support/commands.ts";
import { checkpointOf, contentsOf, createDatabase } from "../support/database.ts";
import { until } from "../support/tools.ts";

const complaintsIn = (output) => output.split("\n").filter((line) => /"level":"(warn|error|fatal)"/.test(line));

test("backfill finds no fault with a node that closes each connection", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(3000))];
  const env = { ...database.env, BLURT_RPC_URL: node.url, BACKFILL_BATCH_SIZE: "10", BACKFILL_SHARD_SIZE: "500" };
  const { code, output } = await runCommand(["backfill"], env);
  expect([code, complaintsIn(output)]).toEqual([0, []]);
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain));
});

test("start finds no fault with such a node, and reports it when it does go down", async () => {
  const chain = await bookkeepingChain({ seed: 1, fromGenesis: true, head: 1500 });
  const [database, node] = [await createDatabase(), startNode(chain)];
  const env = { ...database.env, BLURT_RPC_URL: node.url, LEDGER_GENESIS_FILE: chain.genesisFile };
  const started = startCommand(["start"], env);
  for (const head of [1500, 1501, 1502]) {
    node.chain.head = head;
    await until(async () => (await checkpointOf(database)) === head, 30_000);
  }
  expect(complaintsIn(started.output())).toEqual([]);
  await node[Symbol.asyncDispose]();
  await started.waitFor(/is unreachable \(ECONN/);
});
