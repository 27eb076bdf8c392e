import { backfill, type Load } from "../support/backfill.ts";
import { CHAIN_NAMES, CHAINS } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { startNodes } from "../support/processes.ts";
import { figure, heading } from "../support/report.ts";

export async function scale(cluster: BenchCluster): Promise<void> {
  for (const chain of CHAIN_NAMES) {
    heading(`Backfill of the ${chain} chain at 1 and 10 million events, with default settings`);
    const blocks = CHAINS[chain].blocks / 2;
    await using nodes = await startNodes({ chain, head: blocks * 10, onDemand: true });
    const loads: Load[] = [];
    for (const millions of [1, 10]) {
      await using database = await cluster.createDatabase();
      const loaded = await backfill(database, nodes, blocks * millions);
      loads.push(loaded);
      figure(`rate at ${millions} million`, loaded.eventsPerSecond, "events/s");
      figure(`peak memory at ${millions} million, ${chain}`, loaded.peakMegabytes, "MB", { atMost: 600 });
      figure(`disk at ${millions} million, ${chain}`, (await database.bytes()) / loaded.events, "B/event", {
        atMost: 220,
      });
    }
    figure(`rate at 10 million against 1, ${chain}`, loads[1].eventsPerSecond / loads[0].eventsPerSecond, "×", {
      atLeast: 0.7,
    });
  }
}
