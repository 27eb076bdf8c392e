import { backfill, type Load } from "../support/backfill.ts";
import { CHAIN_NAMES } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { startNodes } from "../support/processes.ts";
import { figure, heading } from "../support/report.ts";
import { probeRoutes } from "../support/routes.ts";
import { measureSealing } from "../support/seal.ts";

// The larger sparse load is a year of blocks.
const BLOCKS = { sparse: 10_512_000, dense: 400_000 };

export async function scale(cluster: BenchCluster): Promise<void> {
  for (const chain of CHAIN_NAMES) {
    heading(`The ${chain} chain at 1 and 10 million events, with default settings`);
    await using nodes = await startNodes({ chain, head: BLOCKS[chain], onDemand: true });
    const loads: Load[] = [];
    for (const millions of [1, 10]) {
      await using database = await cluster.createDatabase();
      const loaded = await backfill(database, nodes, (BLOCKS[chain] * millions) / 10);
      loads.push(loaded);
      figure(`rate at ${millions} million`, loaded.eventsPerSecond, "events/s");
      figure(`peak memory at ${millions} million, ${chain}`, loaded.peakMegabytes, "MB", { atMost: 500 });
      figure(`disk at ${millions} million, ${chain}`, (await database.bytes()) / loaded.events, "B/event", {
        atMost: 175,
      });
      if (millions === 1) continue;
      figure(`rate at 10 million against 1, ${chain}`, loaded.eventsPerSecond / loads[0].eventsPerSecond, "×", {
        atLeast: 0.7,
      });
      await measureSealing(database, loaded, `${chain} at 10 million`);
      await probeRoutes(database, nodes.url, chain);
    }
  }
}
