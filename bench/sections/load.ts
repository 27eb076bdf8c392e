import { copyReadyRows } from "../contenders/copy-ceiling.ts";
import { PEER_INSTALLED, storeThroughPeer } from "../contenders/peer.ts";
import { backfill } from "../support/backfill.ts";
import { CHAIN_NAMES, CHAINS, type ChainName } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { checkRows } from "../support/digest.ts";
import { run, script, startNodes } from "../support/processes.ts";
import { figure, heading } from "../support/report.ts";

// The peer is slow enough for a part to tell its rate, and a smaller table is in its favour.
const PEER_SHARE = 1 / 40;
const COPY_SHARE = 1 / 4;

export async function load(cluster: BenchCluster): Promise<void> {
  for (const chain of CHAIN_NAMES) await compare(cluster, chain);
}

async function compare(cluster: BenchCluster, chain: ChainName): Promise<void> {
  const { blocks, shardSize } = CHAINS[chain];
  await using nodes = await startNodes({ chain, head: blocks });
  const expected = await nodes.expected(blocks);
  const { events } = expected;
  const env = { NODE_URL: nodes.url, BLOCKS: blocks, SHARD_SIZE: shardSize };
  heading(`Backfill of the ${chain} chain: ${blocks} blocks, ${events} events`);

  const fetched = await run(script("contenders/fetch-ceiling.ts"), env);
  const parsed = fetched.stdout.split("\n").reduce((sum, line) => sum + Number(line), 0);
  if (parsed !== blocks) throw new Error(`the fetch ceiling parsed ${parsed} of ${blocks} blocks`);
  figure("ceiling: fetch and parse", events / fetched.seconds, "events/s");
  {
    await using database = await cluster.createDatabase();
    const seconds = await copyReadyRows(database, nodes.url, blocks * COPY_SHARE);
    const part = await nodes.expected(blocks * COPY_SHARE);
    await checkRows(database.sql, "wallet_events", part);
    figure("ceiling: COPY of ready rows", part.events / seconds, "events/s");
  }

  let ours: number;
  {
    await using database = await cluster.createDatabase();
    const loaded = await backfill(database, nodes, blocks, { BACKFILL_SHARD_SIZE: shardSize });
    ours = loaded.eventsPerSecond;
    figure("reply size", Number(/"bytes":(\d+)/.exec(loaded.stdout)?.[1]) / blocks, "B/block");
    figure("backfill", ours, "events/s");
    figure(`disk, ${chain}`, (await database.bytes()) / events, "B/event", { atMost: 220 });
    figure(`peak memory, ${chain}`, loaded.peakMegabytes, "MB", { atMost: 600 });
  }
  {
    await using database = await cluster.createDatabase({ migrated: false });
    const { seconds } = await run(script("contenders/baseline.ts"), { ...env, ...database.env });
    await checkRows(database.sql, "events", expected);
    figure("baseline", events / seconds, "events/s");
    figure("baseline's disk", (await database.bytes()) / events, "B/event");
    figure(`backfill against the baseline, ${chain}`, ours / (events / seconds), "×", { atLeast: 3.5 });
  }
  if (PEER_INSTALLED) {
    await using database = await cluster.createDatabase({ migrated: false });
    const seconds = await storeThroughPeer(database, nodes.url, blocks * PEER_SHARE);
    const part = await nodes.expected(blocks * PEER_SHARE);
    await checkRows(database.sql, "events", part);
    figure("Subsquid's store", part.events / seconds, "events/s");
    figure(`backfill against Subsquid's store, ${chain}`, ours / (part.events / seconds), "×", { atLeast: 10 });
  } else {
    console.log("  Subsquid's store is not measured; `npm install --prefix bench/peer` adds it");
  }
}
