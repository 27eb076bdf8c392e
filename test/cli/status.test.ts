import { expect, spyOn, test } from "bun:test";
import { measureRate } from "../../src/cli/loading-rate.ts";
import { statusCommand } from "../../src/cli/status/status.ts";
import { takeLease } from "../../src/store/write/leases.ts";
import { blocksOf, busyChain, databaseWith, openWriter, startNode } from "../support/chains.ts";
import { afterTest } from "../support/cleanup.ts";
import { runCommand } from "../support/commands.ts";
import { startService } from "../support/services.ts";
import { freePort } from "../support/tools.ts";

const chain = busyChain(250, { timeOf: (number) => 1_600_000_000 + 1000 * number });

function freshChain() {
  const now = Math.floor(Date.now() / 1000);
  return busyChain(250, { timeOf: (number) => now - 3 * (250 - number) });
}

const status = (database, ...nodes) =>
  runCommand(["status"], { ...database.env, BLURT_RPC_URL: nodes.map((node) => node.url).join() });

async function jsonStatus(database, node) {
  const printed = spyOn(console, "log").mockImplementation(() => {});
  afterTest(() => printed.mockRestore());
  const env = { ...database.env, BLURT_RPC_URL: node.url };
  const error = await startService(env, (context) => statusCommand(context, { json: true })).ended;
  return { error, report: JSON.parse(printed.mock.lastCall[0]) };
}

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
  expect(stdout).toMatch(/Serving +blocks 1-100,[\s\S]*Missing +100 blocks: 101-150, 201-250[\s\S]*is at block 250/);
  expect(stdout).toContain("Time left unknown: no missing block was stored");
});

test("history that ends years ago is not complete, with no node or with one that is as far behind", async () => {
  const database = await databaseWith(chain);
  for (const { stdout } of [await status(database), await status(database, startNode(chain))]) {
    expect(stdout).toMatch(/History +partial: no events after 2020-09-16T09:53:20Z[\s\S]*Missing +the newest blocks/);
    expect(stdout).not.toMatch(/complete|nothing/);
  }
  expect((await status(await databaseWith(chain, []))).stdout).toMatch(/History +empty[\s\S]*Missing +everything/);
});

test("a tail that trails its node by a few blocks is complete", async () => {
  const fresh = freshChain();
  const { code, stdout } = await status(await databaseWith(fresh, [[1, 247]]), startNode(fresh));
  expect([code, stdout]).toEqual([0, expect.stringMatching(/History +complete from block 1[\s\S]*Missing +nothing/)]);
  expect(stdout).not.toContain("Time left");
});

test("a node that is down or on another chain fails the command, after the report", async () => {
  const database = await databaseWith(chain);
  const down = { url: `http://127.0.0.1:${freePort()}` };
  const foreign = startNode(busyChain(900, { chainId: "ab".repeat(32) }));
  for (const [node, problem] of [
    [down, "is unreachable"],
    [foreign, "is on another chain"],
  ]) {
    expect(await status(database, startNode(chain), node)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(`blocks 1-250[^]*Missing +the newest[^]*${problem}`),
      stderr: expect.stringContaining(problem),
    });
    const { error, report } = await jsonStatus(database, node);
    expect([error.message, report.nodes[0].ok]).toEqual([expect.stringContaining(problem), false]);
  }
});

test("the JSON report has the same facts", async () => {
  const fresh = freshChain();
  const { error, report } = await jsonStatus(await databaseWith(fresh, [[101, 250]]), startNode(fresh));
  expect(error).toBeUndefined();
  expect(report).toMatchObject({
    chain_id: fresh.chainId,
    serving: { first_block: 101, indexed_block: 250 },
    has_first_block: false,
    up_to_date: true,
    missing: [{ first: 1, last: 100 }],
    missing_blocks: 100,
    loading: null,
    nodes: [{ ok: true, head_block: 250, irreversible_block: 250 }],
  });
});

test.each([
  ["catch-up", 4101],
  ["backfill", 1],
])("the time left of a %s is what it has to load over its rate", async (work, first) => {
  const long = busyChain(5000, { timeOf: (number) => 1_600_000_000 + 3 * number });
  const database = await databaseWith(long, [[4001, 4100]]);
  const writer = await openWriter(database, long);
  if (work === "backfill") await takeLease(database.sql, "loader", { first: 1, last: 4000 });
  let [next, stored, done] = [first, 0, false];
  const asked = jsonStatus(database, startNode(long)).finally(() => {
    done = true;
  });
  for (; !done; next += 2, stored += 2)
    await Promise.all([writer.write(blocksOf(long, next, next + 1)), Bun.sleep(50)]);
  const { loading } = (await asked).report;
  const left = (work === "backfill" ? 4900 : 900) - stored;
  expect(loading.work).toBe(work);
  expect((loading.seconds_left * loading.blocks_per_second) / left).toBeWithin(0.9, 1.3);
});

test("the rate runs from one commit to another", async () => {
  let now = 0;
  const clock = spyOn(performance, "now").mockImplementation(() => now);
  afterTest(() => clock.mockRestore());
  // 30,000 blocks every 3 s, the first of them just after the start.
  const countLeft = async () => {
    now += 1000;
    return 1_000_000 - 30_000 * Math.floor((now + 1000) / 3000);
  };
  expect(await measureRate(countLeft, 10_000, new AbortController().signal)).toBe(10_000);
});
