import { BATCH_BLOCKS } from "../contenders/plain-fetch.ts";
import { blurtdLimit } from "../node/costs.ts";
import { backfill } from "../support/backfill.ts";
import { CHAINS } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { run, script, startNodes } from "../support/processes.ts";
import { figure, heading, medianOfRounds } from "../support/report.ts";

export async function mainnet(cluster: BenchCluster): Promise<void> {
  const { blocks } = CHAINS.mainnet;
  await using nodes = await startNodes({ chain: "mainnet", head: blocks, blurtdCosts: true });
  const { events } = await nodes.expected(blocks);
  heading(`The mainnet-like chain from a node with blurtd's costs: ${blocks} blocks, ${events} events`);

  const { bare, ours, share, megabytes, bytes } = await medianOfRounds(async () => {
    const bare = await run(script("contenders/fetch-loop.ts"), { NODE_URL: nodes.url, BLOCKS: blocks });
    if (Number(bare.stdout) !== blocks) throw new Error(`the fetch loop read ${bare.stdout} of ${blocks} blocks`);
    await using database = await cluster.createDatabase();
    const ours = await backfill(database, nodes, blocks);
    if (/"level":"(warn|error)"/.test(ours.stdout)) throw new Error(`a sound node was faulted:\n${ours.stdout}`);
    return {
      bare: blocks / bare.seconds,
      ours: blocks / ours.seconds,
      share: bare.seconds / ours.seconds,
      megabytes: ours.peakMegabytes,
      bytes: await database.bytes(),
    };
  });
  figure("the node's limit", blurtdLimit(BATCH_BLOCKS), "blocks/s");
  figure("bare fetch loop", bare, "blocks/s");
  figure("backfill", ours, "blocks/s");
  figure("backfill against the bare fetch loop", 100 * share, "%", { atLeast: 90 });
  figure("peak memory, mainnet-like", megabytes, "MB", { atMost: 500 });
  figure("disk, mainnet-like", bytes / blocks, "B/block");
}
