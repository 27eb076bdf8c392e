import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { blockNumbers, gapsIn } from "../../src/events/ranges.ts";
import { nextShard } from "../../src/ingest/backfill/plan.ts";
import { blocksAsked } from "../../src/simulator/faults.ts";
import { busyChain, cleanContents, databaseWith, recordedChain, startNode } from "../support/chains.ts";
import { messagesIn, ROOT, runCommand, startCommand } from "../support/commands.ts";
import { contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { proxyDatabase } from "../support/database-proxy.ts";
import { startBackfill, startTail } from "../support/services.ts";
import { until } from "../support/tools.ts";

const slowly = (ms) => () => Bun.sleep(ms);
const storedBlocks = async (database) =>
  (await runsOf(database)).reduce((sum, [first, last]) => sum + last - first + 1, 0);

test("any shard size, batch size and number of workers give the rows of a clean run", async () => {
  const node = startNode(await recordedChain());
  const clean = await cleanContents(node.chain);
  const sizes = fc.tuple(
    fc.integer({ min: 5, max: 400 }),
    fc.integer({ min: 1, max: 120 }),
    fc.integer({ min: 1, max: 7 }),
  );
  for (const [shard, batch, workers] of await fc.sample(sizes, { numRuns: 8 })) {
    const database = await createDatabase({ template: "unmigrated" });
    const env = { BACKFILL_SHARD_SIZE: `${shard}`, BACKFILL_BATCH_SIZE: `${batch}`, BACKFILL_WORKERS: `${workers}` };
    expect(await startBackfill(database, node, env).ended).toBeUndefined();
    expect(await contentsOf(database)).toEqual(clean);
  }
});

test("shards cover exactly what is missing, whatever is stored", async () => {
  const range = fc
    .tuple(fc.integer({ min: 1, max: 300 }), fc.nat(60))
    .map(([first, more]) => ({ first, last: first + more }));
  await fc.assert(
    fc.property(
      range,
      fc.array(range, { maxLength: 5 }),
      fc.integer({ min: 1, max: 50 }),
      fc.integer({ min: 1, max: 3 }),
      (wanted, stored, size, count) => {
        const shards = [];
        const next = () => nextShard(wanted, [...stored, ...shards], stored[0]?.first ?? 0, size, count);
        for (let shard = next(); shard; shard = next()) shards.push(shard);
        expect(shards.flatMap(blockNumbers).sort((a, b) => a - b)).toEqual(
          gapsIn(wanted, stored).flatMap(blockNumbers),
        );
        expect(shards.every((shard) => shard.last - shard.first < size * count)).toBe(true);
      },
    ),
  );
});

test("history grows backwards from the served window, and stored blocks are not fetched again", async () => {
  const asked = [];
  const node = startNode(busyChain(500), (exchange) => void asked.push(blocksAsked(exchange)[0]));
  const database = await databaseWith(node.chain, [[401, 500]]);
  await startBackfill(database, node, { BACKFILL_WORKERS: "1", BACKFILL_SHARD_SIZE: "100" }).ended;
  expect(asked.filter(Boolean)).toEqual([301, 201, 101, 1]);
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain));
});

test("it loads its range and no more, and stops at the irreversible block", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(300, { reversibleBlocks: 20 }))];
  await startBackfill(database, node, { BACKFILL_START_BLOCK: "50", BACKFILL_END_BLOCK: "70" }).ended;
  await startBackfill(database, node, { BACKFILL_START_BLOCK: "200" }).ended;
  expect(await runsOf(database)).toEqual([
    [50, 70],
    [200, 280],
  ]);
  const error = await startBackfill(database, node, { BACKFILL_END_BLOCK: "290", BACKFILL_GIVE_UP_MS: "300" }).ended;
  expect(error.message).toMatch(/blocks 281-290.*last irreversible block is 280/);
  expect(await runsOf(database)).toEqual([[1, 280]]);
});

test("two backfills share a load, beside a tail", async () => {
  const [database, chain] = [await createDatabase(), busyChain(3000)];
  const nodes = [startNode(chain, slowly(40)), startNode(chain, slowly(40))];
  const tail = startTail(database, startNode(chain), { INDEXER_START_BLOCK: "2700" });
  const loaders = nodes.map((node) =>
    startBackfill(database, node, { BACKFILL_SHARD_SIZE: "100", BACKFILL_WORKERS: "2" }),
  );
  expect(await Promise.all(loaders.map((loader) => loader.ended))).toEqual([undefined, undefined]);
  await tail.reach(3000);
  const fetched = loaders.map((loader) => loader.logged(/node summary/)[0].blocks);
  expect(Math.min(...fetched)).toBeGreaterThan(0);
  expect(fetched[0] + fetched[1]).toBeLessThanOrEqual(3200);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test.each(["SIGKILL", "SIGSTOP"])(
  "the shards of a loader that got %s are taken over, with another shard size",
  async (signal) => {
    const [database, chain] = [await createDatabase(), busyChain(3000)];
    const slow = startNode(chain, slowly(100));
    const first = startCommand(["backfill"], {
      ...database.env,
      BLURT_RPC_URL: slow.url,
      BACKFILL_SHARD_SIZE: "100",
      BACKFILL_BATCH_SIZE: "20",
    });
    await until(() => storedBlocks(database));
    first.child.kill(signal);
    expect((await database.sql`select from backfill_leases`).length).toBeGreaterThan(0);
    expect(await startBackfill(database, startNode(chain), { BACKFILL_SHARD_SIZE: "333" }).ended).toBeUndefined();
    first.child.kill("SIGCONT");
    expect((await first.finished()).code).toBe(signal === "SIGSTOP" ? 0 : 137);
    expect(await contentsOf(database)).toEqual(await cleanContents(chain));
  },
);

test("SIGTERM gives back the leases, and exits non-zero with what is missing", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(900_000))];
  const loader = startCommand(["backfill"], { ...database.env, BACKFILL_RPC_URLS: node.url });
  await until(() => storedBlocks(database));
  const { code, stderr } = await loader.kill("SIGTERM");
  expect([code, messagesIn(stderr)]).toEqual([1, [expect.stringMatching(/^stopped with blocks .*-900000 missing/)]]);
  expect(await database.sql`select from backfill_leases`).toHaveLength(0);
});

test("a database outage longer than the give-up time is outlasted", async () => {
  const database = await proxyDatabase(await createDatabase());
  const node = startNode(busyChain(2000), slowly(50));
  const loader = startBackfill(database, node, { BACKFILL_SHARD_SIZE: "50", BACKFILL_GIVE_UP_MS: "1000" });
  await until(() => storedBlocks(database));
  database.setDown(true);
  await Bun.sleep(2500);
  database.setDown(false);
  expect(await loader.ended).toBeUndefined();
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain));
});

test("a terminal gets a bar with rates and the time left", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(600))];
  let shown = "";
  const terminal = { cols: 120, rows: 20, data: (_, bytes) => (shown += Buffer.from(bytes)) };
  const env = { ...database.env, BLURT_RPC_URL: node.url };
  expect(
    await Bun.spawn([process.execPath, `${ROOT}/src/cli/main.ts`, "backfill"], { env, terminal, cwd: "/" }).exited,
  ).toBe(0);
  await until(() => shown.includes("backfill complete"));
  expect(shown).toMatch(/100% \| \d+ blocks\/s \| \d+ events\/s \| 0 s left/);
});

test("an impossible range is refused", async () => {
  const env = {
    ...(await createDatabase()).env,
    BLURT_RPC_URL: startNode(busyChain(10)).url,
    BACKFILL_START_BLOCK: "50",
  };
  expect((await runCommand(["backfill"], { ...env, BACKFILL_END_BLOCK: "40" })).stderr).toContain(
    "is after BACKFILL_END_BLOCK",
  );
  expect((await runCommand(["backfill"], env)).stderr).toContain("past the last irreversible block, 10");
});
