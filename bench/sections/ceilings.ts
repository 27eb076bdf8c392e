import { copyReadyRows } from "../contenders/copy-ceiling.ts";
import { CHAIN_NAMES, CHAINS } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { checkRows } from "../support/digest.ts";
import { run, script, startNodes } from "../support/processes.ts";
import { figure, heading } from "../support/report.ts";

export async function ceilings(cluster: BenchCluster): Promise<void> {
  for (const chain of CHAIN_NAMES) {
    const { blocks, shardSize } = CHAINS[chain];
    await using nodes = await startNodes({ chain, head: blocks });
    const expected = await nodes.expected(blocks);
    heading(`Each half of a backfill of the ${chain} chain, alone on all cores`);
    const env = { NODE_URL: nodes.url, BLOCKS: blocks, SHARD_SIZE: shardSize };
    const fetched = await run(script("contenders/fetch-ceiling.ts"), env);
    const parsed = fetched.stdout.split("\n").reduce((sum, line) => sum + Number(line), 0);
    if (parsed !== blocks) throw new Error(`the fetch ceiling parsed ${parsed} of ${blocks} blocks`);
    figure("fetch and parse", expected.events / fetched.seconds, "events/s");
    await using database = await cluster.createDatabase();
    const seconds = await copyReadyRows(database, nodes.url, blocks);
    await checkRows(database.sql, "wallet_events", expected);
    figure("COPY of ready rows", expected.events / seconds, "events/s");
  }
}
