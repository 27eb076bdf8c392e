import { decodeOperations } from "../../src/events/decode.ts";
import type { Operation } from "../../src/events/event.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { DAY_SECONDS } from "../../src/events/time.ts";
import { nodeTime } from "../../src/simulator/blocks.ts";
import { GENESIS_TIME, SimulatedChain } from "../../src/simulator/chain.ts";
import { seededRandom } from "../../src/simulator/random.ts";
import { bindChain } from "../../src/store/coverage.ts";
import { Session } from "../../src/store/session.ts";
import { BlockWriter } from "../../src/store/write/writer.ts";
import type { BenchCluster, BenchDatabase } from "../support/cluster.ts";
import { buildLedger, genesisFile } from "../support/ledger.ts";
import { startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { call } from "../support/rpc.ts";

const [WITNESS, SMALL] = ["witness0", "user-1"];
const [PAYMENTS, ENTRIES] = [3_000_000, 100];
// A mainnet witness makes one block in 21. This chain has only its blocks, so they span as many days as there.
const BLOCKS_A_DAY = Math.floor(DAY_SECONDS / 3 / 21);
const WRITE_BLOCKS = 20_000;
const [WARM_UP, CALLS] = [20, 200];

const timeOf = (number: number): number =>
  GENESIS_TIME + DAY_SECONDS * Math.floor(number / BLOCKS_A_DAY) + 3 * (number % BLOCKS_A_DAY);

export async function ledgerLatency(cluster: BenchCluster): Promise<void> {
  const days = Math.ceil(PAYMENTS / BLOCKS_A_DAY);
  heading(
    `The ledger of a witness with ${PAYMENTS} payments in ${days} days, and of an account with ${ENTRIES} entries`,
  );
  await using database = await cluster.createDatabase();
  await storeBlocks(database);
  using genesis = await genesisFile(100);
  await buildLedger(database, PAYMENTS, { LEDGER_GENESIS_FILE: genesis.path });
  await using api = await startApi({ ...database.env, WALLET_API_CACHE_MB: 0 });

  const random = seededRandom(1);
  // One request covers a year at most.
  const period = { from: `${nodeTime(timeOf(PAYMENTS) - 365 * DAY_SECONDS)}Z`, to: `${nodeTime(timeOf(PAYMENTS))}Z` };
  const requests = {
    get_balances: () => ({ block: 1 + Math.floor(random() * PAYMENTS) }),
    get_ledger: () => ({ limit: ENTRIES }),
    get_balance_series: () => ({ ...period, interval: "month" }),
  };
  for (const [method, paramsOf] of Object.entries(requests)) {
    const times: Record<string, number[]> = { [WITNESS]: [], [SMALL]: [] };
    for (let round = -WARM_UP; round < CALLS; round++) {
      const params = paramsOf();
      for (const account of [WITNESS, SMALL]) {
        const startedAt = performance.now();
        const { items } = await call(api.url, method, { account, ...params });
        if (round >= 0) times[account].push(performance.now() - startedAt);
        if (items && items.length !== ENTRIES) throw new Error(`${account}'s page has ${items.length} entries`);
      }
    }
    const [witness, small] = [WITNESS, SMALL].map((account) => percentile(times[account], 0.5));
    figure(`${method}, the witness`, witness, "ms");
    figure(`${method}, the small account`, small, "ms");
    figure(`${method}, witness against small`, witness / small, "×", { atMost: 3 });
  }
}

/** Straight into the store: a node would take minutes to give so many. */
async function storeBlocks(database: BenchDatabase): Promise<void> {
  const reward: Operation = [
    "curation_reward",
    { curator: SMALL, reward: "1.000000 VESTS", comment_author: "user-2", comment_permlink: "a-post" },
  ];
  const rewarding = new SimulatedChain({ head: PAYMENTS, timeOf, content: () => ({ virtual: [reward] }) });
  await bindChain(database.sql, rewarding.chainId);
  const session = new Session(database.writer, 60_000);
  const writer = new BlockWriter(session, rewarding.chainId);
  for (let first = 1; first <= PAYMENTS; first += WRITE_BLOCKS) {
    const blocks = blockNumbers({ first, last: first + WRITE_BLOCKS - 1 }).map((number) => ({
      number,
      time: timeOf(number),
      events: number % (PAYMENTS / ENTRIES) === 0 ? decodeOperations(rewarding.replies(number).operations) : [],
      production: { producer: WITNESS, producerVests: 303_999, hasTransactions: false, hardfork: number === 1 ? 7 : 0 },
    }));
    await writer.write(blocks);
  }
  await session.close();
}
