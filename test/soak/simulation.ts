import assert from "node:assert/strict";
import { USERS } from "../../src/simulator/booked-transactions.ts";
import { LEDGER_GENESIS_FILE } from "../../src/simulator/ledger-chain.ts";
import { pick, seededRandom } from "../../src/simulator/random.ts";
import { busyChain, databaseWith, startNode } from "../support/chains.ts";
import { checkpointOf, contentsOf, createDatabase } from "../support/database.ts";
import { proxyDatabase } from "../support/database-proxy.ts";
import { checkpointsOf, seal, sealEnv, unsigned } from "../support/operators.ts";
import { totalsOf, withoutPlace } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";
import { until } from "../support/tools.ts";
import { havocOn, Supervised } from "./havoc.ts";
import { FORK_LIMIT, World } from "./world.ts";

const [BACKFILLED, TAIL_START, STEPS] = [800, 780, 14];
const SEALING = { PROOF_SEGMENT_BLOCKS: "2", PROOF_KEPT_CHECKPOINTS: "4" };
const HARDFORK_7_BLOCK = 7;
const RECOVERY_MS = 120_000;

/** Asks until told to stop. An error is allowed while the database is away; a wrong answer never is. */
async function checkAnswers(api, world, random, stopped) {
  let checked = 0;
  for (; !stopped(); await Bun.sleep(150)) {
    const account = pick(random, USERS);
    const totals = random() < 0.5;
    const { result } = await api.reply(totals ? "get_reward_totals" : "get_wallet_history", { account, limit: 200 });
    if (!result?.indexer.indexed_block) continue;
    const { first_block, indexed_block } = result.indexer;
    const answer = totals ? result.totals : result.items.map(withoutPlace);
    // Until the block of hardfork 7 is stored, what was not credited is not known.
    const allowed = (events) =>
      totals ? [totalsOf(events, HARDFORK_7_BLOCK), totalsOf(events)] : [events.slice(0, 200)];
    const matches = (events) => allowed(events).some((truth) => Bun.deepEquals(answer, truth));
    assert(
      world.truths(account, first_block, indexed_block).some(matches),
      `a wrong answer for ${account} over ${first_block}-${indexed_block}`,
    );
    checked++;
  }
  return checked;
}

/** Every account's balances, at the last irreversible block and at an earlier one, must be those of the chain's own books. */
async function checkLedger(api, chain, random) {
  const last = chain.irreversible;
  await until(async () => (await api.reply("get_status")).result?.ledger_block >= last, RECOVERY_MS);
  for (const account of Object.keys(chain.stateAt(last).accounts)) {
    for (const block of [last, 1 + Math.floor(random() * last)]) {
      const { balances, basis } = await api.call("get_balances", { account, block });
      const fields = Object.entries(chain.stateAt(block).accounts[account]).filter(([field]) => field in balances);
      const truth = Object.fromEntries(fields.map(([field, amount]) => [field, amount.split(" ")[0]]));
      assert.deepEqual(
        { account, block, basis, ...balances },
        { account, block, basis: "exact", ...balances, ...truth },
      );
    }
    assert.deepEqual((await api.call("get_ledger", { account, kinds: ["unexplained"] })).items, []);
  }
}

/** A tail and two backfills under random faults must end with the rows of a clean run. The seed fixes the faults, not their timing. */
export async function simulate(seed) {
  const [random, nodeRandom, readerRandom] = [0, 1, 2].map((stream) => seededRandom(seed, stream));
  const world = await World.create(seed, BACKFILLED + FORK_LIMIT + 2);
  const foreign = startNode(busyChain(2000, { seed: seed + 1, chainId: "a".repeat(64) }));
  const nodes = [
    startNode(world.chain, world.unreliable(nodeRandom)),
    startNode(world.chain, world.unreliable(nodeRandom)),
    foreign,
  ];
  const direct = await createDatabase({ template: "unmigrated" });
  const database = await proxyDatabase(direct);
  const env = {
    ...database.env,
    ...sealEnv(SEALING),
    BLURT_RPC_URL: nodes.map((node) => node.url).join(),
    BLURT_RPC_TIMEOUT_MS: "500",
    BACKFILL_RPC_TIMEOUT_MS: "500",
    BACKFILL_END_BLOCK: `${BACKFILLED}`,
    INDEXER_DATABASE_TIMEOUT_MS: "2000",
    INDEXER_START_BLOCK: `${TAIL_START}`,
    INDEXER_TARGET_IRREVERSIBLE: "false",
    INDEXER_MAX_FORK_DEPTH: `${FORK_LIMIT}`,
    INDEXER_POLL_INTERVAL_MS: "100",
    LEDGER_GENESIS_FILE,
  };
  const sizes = () => ({
    BACKFILL_SHARD_SIZE: `${pick(random, [13, 40, 100])}`,
    BACKFILL_BATCH_SIZE: `${pick(random, [5, 20])}`,
    BACKFILL_WORKERS: `${pick(random, [1, 3])}`,
  });
  const commands = [
    new Supervised("indexer", env),
    ...[0, 1].map(() => new Supervised("backfill", { ...env, ...sizes() })),
  ];
  let finished = false;
  const api = await startApi(direct, { WALLET_API_ALLOW_PARTIAL: "true" });
  const reading = checkAnswers(api, world, readerRandom, () => finished);
  reading.catch(() => {});

  const lasting = [];
  const havoc = havocOn({ commands, database, random, lasting });
  try {
    for (let step = 0; step < STEPS; step++) {
      await Bun.sleep(random() * 700);
      world.chain.head++;
      if (random() < 0.3) await world.fork(1 + Math.floor(random() * FORK_LIMIT));
      if (random() < 0.5) await havoc[random() < 0.25 ? "kill -9" : pick(random, Object.keys(havoc))]();
    }
    await Promise.all(lasting);
    // One more block, so that the tail has to notice the last fork.
    const last = world.chain.head++;
    await until(
      async () => commands.filter((command) => command.done).length === 2 && (await checkpointOf(direct)) === last,
      RECOVERY_MS,
    );
    const clean = await databaseWith(world.chain, [[1, last]]);
    assert.deepEqual(await contentsOf(direct), await contentsOf(clean));
    const sealedHeight = world.chain.irreversible - (world.chain.irreversible % 2);
    const sealed = await until(
      async () => (await checkpointsOf(direct)).find(({ height }) => height === sealedHeight),
      RECOVERY_MS,
    );
    await seal(clean, sealEnv({ ...SEALING, PROOF_KEPT_CHECKPOINTS: "8" }));
    assert.deepEqual(
      unsigned(sealed),
      (await checkpointsOf(clean)).map(unsigned).find(({ height }) => height === sealedHeight),
    );
    await until(async () => (await api.reply("get_status")).result?.complete);
    await checkLedger(api, world.chain, readerRandom);
  } catch (error) {
    error.message += commands.map((command) => `\n---\n${command.process.output().slice(-2500)}`).join("");
    throw error;
  } finally {
    finished = true;
  }
  return { answers: await reading };
}
