import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import * as fc from "fast-check";
import { Sealer } from "../../src/projections/seal/sealer.ts";
import { rewriteOperations } from "../../src/simulator/faults.ts";
import { trafficContent } from "../../src/simulator/traffic.ts";
import { readProgress } from "../../src/store/projections.ts";
import { Session } from "../../src/store/session.ts";
import { blocksOf, busyChain, databaseWith, fixture, openWriter, recordedChain, startNode } from "../support/chains.ts";
import { runCommand, startCommand } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { checkpointsOf, seal, sealEnv, startOperator, unsigned } from "../support/operators.ts";
import { startBackfill, startTail } from "../support/services.ts";
import { until } from "../support/tools.ts";
import { rest } from "../support/v2.ts";

const KEEP_THREE = { PROOF_KEPT_CHECKPOINTS: "3" };
const rootsOf = async (database) => (await checkpointsOf(database)).map(unsigned);
const sealedTo = (database, height) => until(async () => (await checkpointsOf(database)).at(-1)?.height === height);

async function cleanRoots(chain, env = {}) {
  const database = await databaseWith(chain);
  await seal(database, sealEnv(env));
  return rootsOf(database);
}

test("operators agree whatever their node's version, doubled blocks or order of loading", async () => {
  const newer = rewriteOperations((operations) =>
    operations.map((applied) =>
      applied.virtual_op === 0
        ? applied
        : {
            ...applied,
            virtual_op: applied.virtual_op + 2,
            trx_id: "f".repeat(40),
            op: [applied.op[0], { ...applied.op[1], added: 1 }],
          },
    ),
  );
  const [database, node] = [
    await createDatabase(),
    startNode(await recordedChain(fixture("ops.rocksdb-after-restart.jsonl")), newer),
  ];
  await startTail(database, node, { ...sealEnv(), INDEXER_START_BLOCK: "250" }).reach(321);
  expect(await checkpointsOf(database)).toEqual([]);
  await startBackfill(database, node, { BACKFILL_SHARD_SIZE: "33" }).ended;
  await sealedTo(database, 320);
  expect(await rootsOf(database)).toEqual(await cleanRoots(await recordedChain()));
});

test("sealing piece by piece gives the roots of sealing at once, and prunes what it no longer needs", async () => {
  const [chain, env] = [busyChain(700), sealEnv(KEEP_THREE)];
  const database = await createDatabase();
  const writer = await openWriter(database, chain);
  for (const [first, last] of [
    [1, 19],
    [20, 45],
    [46, 400],
    [401, 420],
    [421, 700],
  ]) {
    await writer.write(blocksOf(chain, first, last));
    await seal(database, env);
  }
  expect(await rootsOf(database)).toEqual((await cleanRoots(chain, { PROOF_KEPT_CHECKPOINTS: "99" })).slice(-3));
  expect((await database.sql`select from account_states`).length).toBeLessThanOrEqual(3 * 12);
  expect(statSync(env.PROOF_KEY_FILE).mode & 0o777).toBe(0o600);
});

test("kill -9 at any moment, and two sealers at once, change nothing", async () => {
  const chain = busyChain(2000);
  const [database, env] = [await databaseWith(chain), sealEnv({ PROOF_KEPT_CHECKPOINTS: "90" })];
  for (const height of [100, 500, 900]) {
    const sealer = startCommand(["seal"], { ...database.env, ...env });
    await until(
      async () => (await database.sql`select height from projections where name = 'seal'`)[0].height >= height,
    );
    await sealer.kill("SIGKILL");
  }
  await Promise.all([seal(database, env), seal(database, env)]);
  expect(await rootsOf(database)).toEqual(await cleanRoots(chain, { PROOF_KEPT_CHECKPOINTS: "90" }));
});

test("reversible blocks are not sealed", async () => {
  const [database, env] = [await createDatabase(), sealEnv()];
  await startTail(database, startNode(busyChain(70, { reversibleBlocks: 15, history: "chainbase" })), {
    ...env,
    INDEXER_TARGET_IRREVERSIBLE: "false",
  }).reach(69);
  await seal(database, env);
  expect((await rootsOf(database)).map(({ height }) => height)).toEqual([20, 40]);
});

test.each([5, 250, 570])(
  "a wrong block %d is found by a peer, repaired and sealed again, and a client reports the change",
  async (block) => {
    const chain = busyChain(600);
    const [honest, database, env] = [await startOperator(chain), await databaseWith(chain), sealEnv(KEEP_THREE)];
    const deleted =
      await database.sql`delete from wallet_operation_events where block_at(position) between ${block} and ${block + 2}`;
    expect(deleted.count).toBeGreaterThan(0);
    await seal(database, env);
    const url = await startCommand(["api"], database.env).apiUrl();
    const settings = {
      ...database.env,
      BLURT_RPC_URL: startNode(chain).url,
      WALLET_DATA_DIR: `${env.PROOF_KEY_FILE}.data`,
      PROOF_TRUSTED_KEYS: (await checkpointsOf(database))[0].publicKey,
    };
    const verify = (...flags) => runCommand(["verify", "user-1", "--url", url, ...flags], settings);
    expect((await verify()).code).toBe(0);
    const segment = Math.floor((block - 1) / 20);
    expect(await runCommand(["audit", "--peer", honest.url], settings)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`segment ${segment} (blocks ${segment * 20 + 1}-`),
    });

    const untouched = () => database.sql`select xmin::text from segments where segment < ${segment} order by segment`;
    const before = await untouched();
    await runCommand(["audit", "--repair"], settings);
    expect((await rootsOf(database)).filter(({ height }) => height >= block)).toEqual([]);
    await seal(database, env);
    expect(await rootsOf(database)).toEqual((await rootsOf(honest.database)).slice(-3));
    expect(await untouched()).toEqual(before);
    expect((await runCommand(["audit", "--peer", honest.url], settings)).code).toBe(0);
    expect(await verify()).toMatchObject({ code: 1, stderr: expect.stringContaining("not what was signed before") });
    expect((await verify("--accept-change")).code).toBe(0);
    expect((await verify()).code).toBe(0);
  },
);

test("a new segment size seals again, and an indexer with nowhere to keep one still indexes", async () => {
  const chain = busyChain(100);
  const [database, env] = [await databaseWith(chain), sealEnv()];
  await seal(database, env);
  await seal(database, { ...env, PROOF_SEGMENT_BLOCKS: "30" });
  expect(await rootsOf(database)).toEqual(await cleanRoots(chain, { PROOF_SEGMENT_BLOCKS: "30" }));
  const tail = startTail(await createDatabase(), startNode(busyChain(110)), {
    PROOF_SEALING: "true",
    WALLET_DATA_DIR: "/dev/null/data",
  });
  await tail.reach(110);
  expect(await until(() => tail.logged(/not sealed: cannot keep.*PROOF_KEY_FILE/)[0])).toMatchObject({ level: 40 });
});

test("paths go by height or by root, a pruned tree is 404, and rewards are paged", async () => {
  const operator = await startOperator(busyChain(205), { env: KEEP_THREE });
  const checkpoint = await rest(operator, "state-signature/block?height=180");
  expect(checkpoint).toMatchObject({ height: "180", publicKey: operator.key, formatVersion: 1 });
  expect((await rest(operator, "merklized-state/height")).height).toBe("200");
  for (const [path, root] of [
    ["account-path?account=user-1", checkpoint.accountsRoot],
    ["segment-path?segment=3", checkpoint.segmentsRoot],
  ]) {
    const byHeight = await rest(operator, `merklized-state/${path}&height=180`);
    expect([byHeight.status, await rest(operator, `merklized-state/${path}&root=${root}`)]).toEqual([200, byHeight]);
    for (const selectors of ["", `&height=180&root=${root}`])
      expect((await rest(operator, `merklized-state/${path}${selectors}`)).status).toBe(400);
  }
  for (const path of ["state-signature/block?", "merklized-state/account-path?account=user-1&"])
    expect((await rest(operator, `${path}height=140`)).status).toBe(404);
  const first = await rest(operator, "merklized-state/reward/amounts?limit=7");
  const second = await rest(operator, `merklized-state/reward/amounts?cursor=${first.nextCursor}`);
  expect([first.accounts.length, second.accounts.length, second.nextCursor]).toEqual([7, 5, undefined]);
  const { totals, proof } = await rest(operator, "merklized-state/reward/account?account=user-1");
  expect(first.accounts[0]).toEqual({ account: "user-1", totals });
  const { proofs } = await rest(operator, "catchup/account-states", {
    method: "POST",
    body: '{"accounts":["user-1","nobody"]}',
  });
  expect([proofs[0], proofs[1].state]).toEqual([proof, undefined]);
});

test("one sealer gets the same roots however the store grows under it", async () => {
  // Most accounts are then idle in any one segment.
  const content = trafficContent({ seed: 1, accounts: 300, walletOperations: 3, otherOperations: 0, postBytes: 0 });
  const chain = busyChain(900, { content });
  const clean = await cleanRoots(chain, KEEP_THREE);
  for (const cuts of await fc.sample(fc.uniqueArray(fc.integer({ min: 1, max: 899 }), { minLength: 3, maxLength: 8 }), {
    numRuns: 6,
  })) {
    const database = await createDatabase();
    const writer = await openWriter(database, chain);
    await using session = new Session(database.writer, 30_000);
    await database.sql`update seal_state set segment_blocks = 20`;
    const sealer = new Sealer(session, session, { secretKey: "01".repeat(32), keptCheckpoints: 3, segmentBlocks: 20 });
    async function step() {
      const progress = await readProgress(database.sql, "seal");
      if (progress.available < progress.height + 20) return false;
      await sealer.advance(progress);
      return true;
    }
    // Never idle in between, which is when it would forget what it has cached.
    for (const last of [50, ...cuts.sort((a, b) => a - b), 900]) {
      await writer.write(blocksOf(chain, 1, last));
      await step();
    }
    while (await step());
    expect(await rootsOf(database)).toEqual(clean);
  }
});

test("a seal that is not told a segment size keeps the database's", async () => {
  const [database, env] = [await databaseWith(busyChain(100)), sealEnv()];
  await seal(database, env);
  const before = await checkpointsOf(database);
  await seal(database, { ...env, PROOF_SEGMENT_BLOCKS: "" });
  expect([before.length, await checkpointsOf(database)]).toEqual([5, before]);
});
