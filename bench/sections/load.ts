import { PEER_INSTALLED, storeThroughPeer } from "../contenders/peer.ts";
import { backfill } from "../support/backfill.ts";
import { CHAIN_NAMES, CHAINS, type ChainName } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { checkRows } from "../support/digest.ts";
import { type Nodes, run, script, startNodes } from "../support/processes.ts";
import { figure, heading, medianOfRounds } from "../support/report.ts";

// The peer is slow enough for a part to tell its rate, and a smaller table is in its favour.
const PEER_SHARE = 1 / 20;

/** What the backfill has reached against the baseline, and must keep. */
const FLOOR = 4;

export const load = (cluster: BenchCluster): Promise<void> => compareChains(cluster, 1, 6);
export const smallLoad = (cluster: BenchCluster): Promise<void> => compareChains(cluster, 0.35, 4);

async function compareChains(cluster: BenchCluster, millions: number, target: number): Promise<void> {
  for (const chain of CHAIN_NAMES) {
    const blocks = Math.round(CHAINS[chain].blocks * millions);
    await using nodes = await startNodes({ chain, head: blocks });
    const { events } = await nodes.expected(blocks);
    const name = `${chain} at ${millions} million`;
    heading(`Backfill of the ${chain} chain: ${blocks} blocks, ${events} events`);
    const found = await medianOfRounds(() => compare(cluster, nodes, chain, blocks, millions === 1 && PEER_INSTALLED));
    figure("backfill", found.ours, "events/s");
    figure("baseline", found.baseline, "events/s");
    figure(`against the baseline, ${name}`, found.againstBaseline, "×", { atLeast: target });
    if (millions !== 1) continue;
    if (target > FLOOR) figure(`  and against its floor, ${name}`, found.againstBaseline, "×", { atLeast: FLOOR });
    figure(`disk, ${name}`, found.bytes, "B/event", { atMost: 175 });
    figure("baseline's disk", found.baselineBytes, "B/event");
    figure(`peak memory, ${name}`, found.megabytes, "MB", { atMost: 500 });
    if (PEER_INSTALLED) {
      figure("Subsquid's store", found.peer, "events/s");
      figure(`against Subsquid's store, ${name}`, found.againstPeer, "×", { atLeast: 15 });
    } else {
      console.log("  Subsquid's store is not measured; `npm install --prefix bench/peer` adds it");
    }
  }
}

async function compare(cluster: BenchCluster, nodes: Nodes, chain: ChainName, blocks: number, withPeer: boolean) {
  const { shardSize } = CHAINS[chain];
  const expected = await nodes.expected(blocks);
  const found = { ours: 0, bytes: 0, megabytes: 0, baseline: 0, baselineBytes: 0, peer: 0 };
  {
    await using database = await cluster.createDatabase();
    const loaded = await backfill(database, nodes, blocks, { BACKFILL_SHARD_SIZE: shardSize });
    found.ours = loaded.eventsPerSecond;
    found.megabytes = loaded.peakMegabytes;
    found.bytes = (await database.bytes()) / expected.events;
  }
  {
    await using database = await cluster.createDatabase({ migrated: false });
    const env = { ...database.env, NODE_URL: nodes.url, BLOCKS: blocks, SHARD_SIZE: shardSize };
    found.baseline = expected.events / (await run(script("contenders/baseline.ts"), env)).seconds;
    await checkRows(database.sql, "events", expected);
    found.baselineBytes = (await database.bytes()) / expected.events;
  }
  if (withPeer) {
    await using database = await cluster.createDatabase({ migrated: false });
    const part = await nodes.expected(blocks * PEER_SHARE);
    found.peer = part.events / (await storeThroughPeer(database, nodes.url, blocks * PEER_SHARE));
    await checkRows(database.sql, "events", part);
  }
  return { ...found, againstBaseline: found.ours / found.baseline, againstPeer: found.ours / found.peer };
}
