import { encodeCursor } from "../../src/contract/cursor.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { peakMemoryOf, startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { call } from "../support/rpc.ts";
import { spreadChain, storeChain, WHALE_BLOCKS } from "../support/whale.ts";

const EVENTS = { whale: 1_000_000, minnow: 1000 };
const ROUNDS = 300;

// Each case also says how many events its answer must hold, or count.
const CASES = {
  "first page": () => ["get_wallet_history", {}, 50],
  "page at 90% of the depth": (account) => [
    "get_wallet_history",
    { cursor: encodeCursor(account, { block: WHALE_BLOCKS / 10, seq: 0 }) },
    50,
  ],
  "page of transfers": () => ["get_wallet_history", { op_types: ["transfer"], limit: 20 }, 20],
  "page for one counterparty": () => ["get_wallet_history", { counterparty: "payer-3", limit: 2 }, 2],
  "page for a stranger": () => ["get_wallet_history", { counterparty: "writer" }, 0],
  "series by month": (account) => ["get_reward_series", { interval: "month" }, EVENTS[account] * 0.98],
  "lifetime totals": (account) => ["get_reward_totals", {}, EVENTS[account] * 0.98],
};

function countIn(result): number {
  const parts = result.series?.map((period) => period.totals) ?? [result.totals];
  return result.items?.length ?? parts.flatMap(Object.values).reduce((sum, total) => sum + total.count, 0);
}

export async function latency(cluster: BenchCluster): Promise<void> {
  heading("Median API latency: an account with 1,000,000 events over two years, and one with 1,000");
  await using database = await cluster.createDatabase();
  await storeChain(database, spreadChain(EVENTS));
  await using api = await startApi({ ...database.env, WALLET_API_ALLOW_PARTIAL: "true", WALLET_API_CACHE_MB: 0 });
  for (const [name, request] of Object.entries(CASES)) {
    const times = { whale: [], minnow: [] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const account of Object.keys(EVENTS)) {
        const [method, params, count] = request(account);
        const startedAt = performance.now();
        const result = await call(api.url, method, { account, ...params });
        times[account].push(performance.now() - startedAt);
        if (countIn(result) !== count)
          throw new Error(`${name} of ${account}: ${countIn(result)} events, not ${count}`);
      }
    }
    const [large, small] = [percentile(times.whale, 0.5), percentile(times.minnow, 0.5)];
    figure(`${name}, large account`, large, "ms");
    figure(`${name}, large against small`, large / small, "×", { atMost: 3 });
  }
  await measureExport(api);
}

async function measureExport(api: { url: string; pid: number }): Promise<void> {
  const download = async (query: string): Promise<number> => {
    let rows = -1;
    for await (const chunk of (await fetch(`${api.url}/export.csv?format=events&account=whale${query}`)).body) {
      for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) rows++;
    }
    return rows;
  };
  await download("&op_types=author_reward");
  figure("peak memory after an export of 100,000 rows", peakMemoryOf(api.pid), "MB");
  const startedAt = performance.now();
  if ((await download("")) !== EVENTS.whale) throw new Error("the export has the wrong number of rows");
  figure("export of the large account", (EVENTS.whale * 1000) / (performance.now() - startedAt), "rows/s");
  const afterOne = peakMemoryOf(api.pid);
  figure("peak memory after it", afterOne, "MB");
  // The collector lets the heap grow at first, so flatness shows only over more rows.
  for (let again = 0; again < 3; again++) await download("");
  figure("peak memory after four million rows, against one", peakMemoryOf(api.pid) / afterOne, "×", { atMost: 1.2 });
}
