import { expect, test } from "bun:test";
import { busyChain, databaseWith, startNode } from "../support/chains.ts";
import { runCommand } from "../support/commands.ts";

const chain = busyChain(250, { timeOf: (number) => 1_600_000_000 + 1000 * number });

test("status tells a person what is served and what is missing", async () => {
  const database = await databaseWith(chain, [
    [1, 100],
    [151, 200],
  ]);
  const { code, stdout } = await runCommand(["status"], {
    INDEXER_DATABASE_URL: database.env.INDEXER_DATABASE_URL,
    BLURT_RPC_URL: startNode(chain).url,
  });
  expect(code).toBe(0);
  expect(stdout).toMatch(/Serving +blocks 1-100,[\s\S]*Missing +50 blocks: 101-150[\s\S]*is at block 250/);
});
