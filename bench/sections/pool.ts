import { backfill } from "../support/backfill.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { startNodes } from "../support/processes.ts";
import { figure, heading } from "../support/report.ts";

const BLOCKS = 80_000;
const CAP = { latencyMs: 100, atOnce: 2 };

export async function pool(cluster: BenchCluster): Promise<void> {
  heading(`Nodes with ${CAP.latencyMs} ms latency that refuse more than ${CAP.atOnce} requests at once`);
  await using nodes = await startNodes({ chain: "sparse", head: BLOCKS, count: 4, cap: CAP });
  const rates: number[] = [];
  for (const count of [1, 4]) {
    await using database = await cluster.createDatabase();
    const { seconds } = await backfill(database, nodes, BLOCKS, {
      BACKFILL_RPC_URLS: nodes.urls.slice(0, count).join(),
    });
    rates.push(BLOCKS / seconds);
    figure(`pool of ${count}`, BLOCKS / seconds, "blocks/s");
  }
  figure("pool of 4 against 1", rates[1] / rates[0], "×", { atLeast: 3.5 });
}
