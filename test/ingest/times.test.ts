import { expect, test } from "bun:test";
import { nodeTime } from "../../src/simulator/blocks.ts";
import { rewriteOperations } from "../../src/simulator/faults.ts";
import { WriteRefused } from "../../src/store/write/writer.ts";
import { blocksOf, busyChain, cleanContents, databaseWith, openWriter, startNode } from "../support/chains.ts";
import { checkpointOf, contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { startBackfill, startTail } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

const HEAD = 600;
const chain = busyChain(HEAD);
const timeOf = (number) => chain.header(number).time;

/** Its get_block has the same false time, so only the order of times can show it. */
const lyingChain = (block, as, head = HEAD) =>
  busyChain(head, { timeOf: (number) => timeOf(number === block ? as : number) });

const LIES = [
  ["inside a batch, too early", 450, 100],
  ["first of a batch, too early", 401, 100],
  ["last of a batch, too early", 400, 100],
  ["last of a batch, too late", 400, 9000],
  ["first of a batch, too late", 401, 9000],
  ["first of a batch, as its parent", 401, 400],
];

test.each(LIES)(
  "the tail does not keep a false time %s, and takes the true one from the next node",
  async (_, block, as) => {
    const database = await createDatabase();
    const liar = startNode(lyingChain(block, as));
    const alone = startTail(database, liar);
    await until(() => alone.logged(/times.* do not rise/).length > 0);
    await alone.stop();
    expect(await checkpointOf(database)).toBeLessThanOrEqual(as > block ? block : block - 1);
    startTail(database, [liar, startNode(chain)]);
    await until(async () => (await runsOf(database)).join() === `1,${HEAD}`);
    expect(await contentsOf(database)).toEqual(await cleanContents(chain));
  },
);

test.each(LIES)("the backfill does not keep a false time %s, across shards too", async (_, block, as) => {
  const database = await createDatabase();
  const liar = startNode(lyingChain(block, as));
  const env = { BACKFILL_SHARD_SIZE: "200", BACKFILL_GIVE_UP_MS: "400" };
  expect((await startBackfill(database, liar, env).ended).message).toMatch(/no node can supply.*do not rise/);
  expect((await runsOf(database)).some(([first, last]) => first <= block && block <= last)).toBe(false);
  expect(await startBackfill(database, [liar, startNode(chain)], { BACKFILL_SHARD_SIZE: "200" }).ended).toBeUndefined();
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("a long stretch of stored times that are too late is loaded again", async () => {
  const late = busyChain(500, { timeOf: (number) => timeOf(number > 300 ? number + 9000 : number) });
  const database = await databaseWith(late);
  expect(await startBackfill(database, startNode(chain)).ended).toBeUndefined();
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("an operation that is dated outside its block is refused", async () => {
  const database = await createDatabase();
  const backdated = rewriteOperations((all, block) =>
    all.map((applied) =>
      block >= 301 && applied.op[0] === "curation_reward" ? { ...applied, timestamp: nodeTime(timeOf(100)) } : applied,
    ),
  );
  await startTail(database, [startNode(chain, backdated), startNode(chain)]).reach(HEAD);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("the store refuses times that do not fit the nearest stored blocks, touching or not", async () => {
  const database = await databaseWith(chain, [
    [1, 100],
    [301, 400],
  ]);
  const [before, writer] = [await contentsOf(database), await openWriter(database, chain)];
  for (const [block, as, storedBlock] of [
    [101, 100, 100],
    [200, 50, 100],
    [200, 350, 301],
    [300, 301, 301],
  ]) {
    const shifted = busyChain(HEAD, { timeOf: (number) => timeOf(number - block + as) });
    const error = await rejection(writer.write(blocksOf(shifted, block, block)));
    expect([error instanceof WriteRefused, error.refusal]).toEqual([true, { reason: "times", storedBlock }]);
  }
  expect(await contentsOf(database)).toEqual(before);
});
