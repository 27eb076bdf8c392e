import type { Operation } from "../../src/events/event.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { SimulatedNode } from "../../src/simulator/node.ts";
import { OPENING_BLOCKS } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { buildLedger, genesisFile } from "../support/ledger.ts";
import { startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { call } from "../support/rpc.ts";
import { storeChain } from "../support/whale.ts";

const TRANSFERS = { exchange: 1_000_000, shop: 1000 };
const BLOCKS = 10_000;
const [WARM_UP, CALLS] = [20, 200];

/** Deposits, each with a memo of its own. One in fifty is a payout, and the first five went to a bank. */
function transferOf(account: string, index: number): Operation {
  const amount = "1.000 BLURT";
  if (index < 5) return ["transfer", { from: account, to: "bank", amount, memo: "sweep" }];
  if (index % 50 === 0) return ["transfer", { from: account, to: `user-${index % 997}`, amount, memo: "payout" }];
  return ["transfer", { from: `user-${index % 997}`, to: account, amount, memo: `order-${index}` }];
}

// Each case also says how many items its answer must hold.
const CASES = {
  deposits: () => [{ direction: "in", limit: 20 }, 20],
  payouts: () => [{ direction: "out", limit: 20 }, 20],
  "one order's memo": (account, round) => [{ memo: `order-${orderOf(account, round)}`, direction: "in" }, 1],
  "a memo that none has": () => [{ memo: "order-0" }, 0],
  "a common memo, the other way": () => [{ memo: "payout", direction: "in" }, 0],
  "the oldest counterparty": () => [{ counterparty: "bank" }, 5],
};

const orderOf = (account: string, round: number): number => 50 * ((round * 7919) % (TRANSFERS[account] / 50)) + 7;

export async function filters(cluster: BenchCluster): Promise<void> {
  heading("Median latency of filters, with the cache off: an account with 1,000,000 transfers, and one with 1,000");
  const content = (number: number) => {
    const operations = Object.entries(TRANSFERS).flatMap(([account, transfers]) => {
      const [from, to] = [number - 1, number].map((block) =>
        Math.floor((Math.max(0, block - OPENING_BLOCKS) * transfers) / BLOCKS),
      );
      return Array.from({ length: to - from }, (_, index) => transferOf(account, from + index));
    });
    return { transactions: operations.map((op) => [op]) };
  };
  const chain = new SimulatedChain({ head: OPENING_BLOCKS + BLOCKS, content });
  await using database = await cluster.createDatabase();
  await storeChain(database, chain);
  await using node = new SimulatedNode(chain);
  using genesis = await genesisFile(100);
  await buildLedger(database, chain.head, { BACKFILL_RPC_URLS: node.url, LEDGER_GENESIS_FILE: genesis.path });
  await using api = await startApi({ ...database.env, WALLET_API_CACHE_MB: 0 });

  for (const method of ["get_wallet_history", "get_ledger"])
    for (const [name, request] of Object.entries(CASES)) {
      const times = { exchange: [], shop: [] };
      for (let round = 0; round < WARM_UP + CALLS; round++)
        for (const account of Object.keys(TRANSFERS)) {
          const [params, count] = request(account, round);
          // Fees go out too.
          const only = method === "get_ledger" && params.direction === "out" ? { kinds: ["transfer"] } : {};
          const startedAt = performance.now();
          const { items } = await call(api.url, method, { account, ...params, ...only });
          if (round >= WARM_UP) times[account].push(performance.now() - startedAt);
          if (items.length !== count) throw new Error(`${name} of ${account}: ${items.length} items, not ${count}`);
        }
      const [large, small] = [percentile(times.exchange, 0.5), percentile(times.shop, 0.5)];
      figure(`${method}, ${name}, large account`, large, "ms");
      figure(`${method}, ${name}, large against small`, large / small, "×", { atMost: 2 });
    }
}
