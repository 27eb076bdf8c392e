import type { Operation } from "../../src/events/event.ts";
import { type Content, nodeTime, PLAIN_PAY, witnessOf } from "../../src/simulator/blocks.ts";
import { GENESIS_TIME, SimulatedChain } from "../../src/simulator/chain.ts";
import { SimulatedNode } from "../../src/simulator/node.ts";
import { accountName, trafficContent } from "../../src/simulator/traffic.ts";
import { OPENING_BLOCKS } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { buildLedger, genesisFile } from "../support/ledger.ts";
import { command, serve, startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { call } from "../support/rpc.ts";
import { storeChain } from "../support/whale.ts";

const POSITIONS = 50_000;
const [CALLS, COMMITS] = [300, 60];

const transfer = (from: number, to: number, memo = ""): Operation => [
  "transfer",
  { from: accountName(from), to: accountName(to), amount: "1.000 BLURT", memo },
];
const each = (count: number, operationOf: (index: number) => Operation): Content => ({
  transactions: Array.from({ length: count }, (_, index) => [operationOf(index)]),
});
const traffic = (walletOperations: number) =>
  trafficContent({ seed: 4, accounts: 20_000, walletOperations, otherOperations: 0, postBytes: 0 });

/** Blocks with nothing in them, and then so many with this content. */
const SHAPES: Record<string, [quiet: number, busy: number, (number: number, branch: number) => Content]> = {
  "43,000 quiet blocks, then 65,000 of 25 events": [43_000, 65_000, traffic(21.7)],
  "2,100 blocks of 500 events": [0, 2100, traffic(434)],
  "43,000 quiet blocks, then 500,000 new accounts": [
    43_000,
    2000,
    (number) => each(125, (index) => transfer(250 * number + index, 250 * number + 125 + index)),
  ],
  "43,000 quiet blocks, then 2,000 of 500 votes": [
    43_000,
    2000,
    () => each(500, (index) => ["vote", { voter: accountName(index + 1), author: "bob", permlink: "a", weight: 1 }]),
  ],
  "43,000 quiet blocks, then 200,000 memos of 2 kB": [
    43_000,
    4000,
    (number) => each(50, (index) => transfer(index + 1, index + 2, `${number} `.padEnd(2000, "x"))),
  ],
};

/** Every transaction pays its fee. */
function chainOf(head: number, content: (number: number, branch: number) => Content): SimulatedChain {
  const fees = { operation_flat_fee: 50, bandwidth_kbytes_fee: 200 };
  return new SimulatedChain({
    head,
    content: (number) => ({
      ...(number === 1 ? { virtual: [["hardfork", { hardfork_id: 7 }]] } : content(number, 0)),
      production: { witness: witnessOf(number), pay: PLAIN_PAY, fees },
    }),
  });
}

export async function ledgerLimits(cluster: BenchCluster): Promise<void> {
  heading("The ledger on chains of awkward shapes, with long lists of positions, and behind the index");
  for (const [name, [quiet, busy, content]] of Object.entries(SHAPES)) {
    const chain = chainOf(quiet + busy, (number, branch) => (number > quiet ? content(number, branch) : {}));
    await using database = await cluster.createDatabase();
    await using node = new SimulatedNode(chain);
    await storeChain(database, chain, true);
    const { peakMegabytes, seconds } = await buildLedger(database, chain.head, { BLURT_RPC_URL: node.url });
    figure(`${name}: peak memory`, peakMegabytes, "MB", { atMost: 600 });
    figure("  its time", seconds, "s");
  }
  await longLists(cluster);
  await following(cluster);
}

async function longLists(cluster: BenchCluster): Promise<void> {
  const [pool, small, never] = [accountName(1), accountName(2), nodeTime(GENESIS_TIME + 1e8)];
  const terms = { to: "bob", agent: "carol", blurt_amount: "1.000 BLURT", fee: "0.000 BLURT", json_meta: "" };
  const positionOf = (index: number): Operation =>
    index % 2 === 0
      ? ["delegate_vesting_shares", { delegator: `lender-${index}`, delegatee: pool, vesting_shares: "1.000000 VESTS" }]
      : [
          "escrow_transfer",
          { from: "holder", escrow_id: index, ratification_deadline: never, escrow_expiration: never, ...terms },
        ];
  using genesis = await genesisFile(100);
  await using opened = new AsyncDisposableStack();
  const urls: string[] = [];
  for (const perBlock of [0, 100]) {
    const chain = chainOf(OPENING_BLOCKS + (2 * POSITIONS) / 100, (number) =>
      number > OPENING_BLOCKS ? each(perBlock, (index) => positionOf(100 * number + index)) : {},
    );
    const database = opened.use(await cluster.createDatabase());
    await using node = new SimulatedNode(chain);
    await storeChain(database, chain, true);
    await buildLedger(database, chain.head, { BLURT_RPC_URL: node.url, LEDGER_GENESIS_FILE: genesis.path });
    urls.push(opened.use(await startApi({ ...database.env, WALLET_API_CACHE_MB: 0 })).url);
  }
  const askers = [
    [urls[0], small],
    [urls[1], pool],
    [urls[1], small],
  ];
  const times = askers.map((): number[] => []);
  for (let round = 0; round < CALLS; round++) {
    for (const [place, [url, account]] of askers.entries()) {
      const startedAt = performance.now();
      await call(url, "get_balances", { account });
      times[place].push(performance.now() - startedAt);
    }
  }
  const [plain, delegated, besideEscrows] = times.map((some) => percentile(some, 0.5));
  figure("get_balances, on a chain without positions", plain, "ms");
  figure(`  of an account with ${POSITIONS} delegations`, delegated / plain, "×", { atMost: 3 });
  figure(`  while others have ${POSITIONS} open escrows`, besideEscrows / plain, "×", { atMost: 3 });
}

async function following(cluster: BenchCluster): Promise<void> {
  const chain = chainOf(100, traffic(21.7));
  await using database = await cluster.createDatabase();
  await using node = new SimulatedNode(chain);
  const env = {
    ...database.env,
    BLURT_RPC_URL: node.url,
    INDEXER_HEALTH_ADDR: "",
    PROOF_SEALING: "false",
    INDEXER_TRAIL_BLOCKS: 0,
  };
  await using _indexer = await serve(
    command("indexer"),
    { ...env, INDEXER_POLL_INTERVAL_MS: 500 },
    /(ledger is up to date)/,
  );
  const times: number[] = [];
  while (times.length < COMMITS) {
    chain.head++;
    const reached = async (query: () => Promise<unknown[]>): Promise<number> => {
      while ((await query()).length === 0) await Bun.sleep(2);
      return performance.now();
    };
    const committedAt = await reached(() => database.sql`select from block_runs where last_block = ${chain.head}`);
    times.push(
      (await reached(() => database.sql`select from projections where name = 'ledger' and height = ${chain.head}`)) -
        committedAt,
    );
  }
  figure("from a block's commit to its booking, median", percentile(times, 0.5), "ms", { atMost: 100 });
  figure("  slowest", percentile(times, 1), "ms");
}
