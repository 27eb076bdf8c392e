import { BATCH_BLOCKS } from "../contenders/plain-fetch.ts";
import { blurtdSeconds } from "../node/costs.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { checkRows } from "../support/digest.ts";
import { startNodes } from "../support/processes.ts";
import { figure, heading, medianOfRounds } from "../support/report.ts";
import { startUntilReady } from "../support/start.ts";

const BLOCKS = 1_200_000;

export async function ready(cluster: BenchCluster): Promise<void> {
  heading(`bun start from nothing, from a node with blurtd's costs: ${BLOCKS} mainnet-like blocks`);
  await using nodes = await startNodes({ chain: "charged", head: BLOCKS, blurtdCosts: true, signedAhead: true });
  const nodeSeconds = blurtdSeconds(BLOCKS, await nodes.countWithTransactions(BLOCKS), BATCH_BLOCKS);
  const { seconds, peakMegabytes } = await medianOfRounds(async () => {
    await using database = await cluster.createDatabase({ migrated: false });
    const found = await startUntilReady(database, BLOCKS, { BLURT_RPC_URL: nodes.url });
    await checkRows(database.sql, "wallet_events", await nodes.expected(BLOCKS));
    return found;
  });
  figure("the node's pace, for events and ledger", BLOCKS / nodeSeconds, "blocks/s");
  figure("from nothing to ready", BLOCKS / seconds, "blocks/s");
  figure("ready against the node's pace", (100 * nodeSeconds) / seconds, "%", { atLeast: 85 });
  figure("peak memory until ready, with the API", peakMegabytes, "MB", { atMost: 800 });
}
