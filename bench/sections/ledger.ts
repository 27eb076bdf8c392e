import { backfill } from "../support/backfill.ts";
import { CHAINS, OPENING_BLOCKS } from "../support/chains.ts";
import type { BenchCluster, BenchDatabase } from "../support/cluster.ts";
import { buildLedger, genesisFile } from "../support/ledger.ts";
import { run, script, startNodes } from "../support/processes.ts";
import { figure, heading } from "../support/report.ts";

const GENESIS_ACCOUNTS = 1_300_000;
const MAINNET_BLOCKS = 62_000_000;
const BY_BACKFILL = "^(block_production|hardforks)$";
const ALL_TABLES = `${BY_BACKFILL}|^block_transactions$|^ledger_`;

export const ledger = (cluster: BenchCluster): Promise<void> => measure(cluster, 1);
export const ledgerScale = (cluster: BenchCluster): Promise<void> => measure(cluster, 10);

async function measure(cluster: BenchCluster, times: number): Promise<void> {
  const last = times * CHAINS.charged.blocks;
  const blocks = last - OPENING_BLOCKS;
  const size = `${last / 1e6} million blocks`;
  heading(`The ledger of the mainnet-like chain: ${last} blocks, ${GENESIS_ACCOUNTS} accounts in the genesis file`);
  // The long chain's replies are too large to render beforehand, so its node is no measure of fetching.
  const pace = times === 1 ? { blurtdCosts: true, signedAhead: true } : {};
  await using nodes = await startNodes({ chain: "charged", head: last, onDemand: true, ...pace });
  await using database = await cluster.createDatabase();
  using genesis = await genesisFile(GENESIS_ACCOUNTS);
  const env = { BACKFILL_RPC_URLS: nodes.url };

  // First and apart, so that what the genesis file costs once is not taken for a cost of each block.
  await backfill(database, nodes, OPENING_BLOCKS);
  const opening = await buildLedger(database, OPENING_BLOCKS, { ...env, LEDGER_GENESIS_FILE: genesis.path });
  const openingBytes = await bytesOf(database, ALL_TABLES);
  figure("reading the genesis file", opening.seconds, "s");

  await backfill(database, nodes, last);
  const backfilledBytes = await bytesOf(database, BY_BACKFILL);
  const fetching = await buildLedger(database, last, env);
  const bytesPerBlock = ((await bytesOf(database, ALL_TABLES)) - openingBytes) / blocks;
  figure("first build, with get_block from the node", blocks / fetching.seconds, "blocks/s");
  if (times === 1) {
    const loop = await run(script("contenders/block-loop.ts"), {
      NODE_URL: nodes.url,
      FIRST: OPENING_BLOCKS + 1,
      LAST: last,
    });
    const bare = JSON.parse(loop.stdout);
    figure(`bare get_block loop, ${bare.blocks} blocks`, bare.blocks / bare.seconds, "calls/s");
    figure("first build against the bare get_block loop", (100 * bare.seconds) / fetching.seconds, "%", {
      atLeast: 85,
    });
  }

  await database.sql`update projections set rewind_to = 0, epoch = epoch + 1 where name = 'ledger'`;
  const rebuilding = await buildLedger(database, last, {});
  figure(`building from stored facts, ${size}`, last / rebuilding.seconds, "blocks/s", { atLeast: 100_000 });
  for (const [name, { peakMegabytes }] of Object.entries({ opening, fetching, rebuilding }))
    figure(`peak memory while ${name}, ${size}`, peakMegabytes, "MB", { atMost: 600 });
  figure("the genesis file on disk, once", openingBytes / 1e6, "MB");
  figure("which over mainnet's blocks is", openingBytes / MAINNET_BLOCKS, "B/block");
  figure(`the ledger's disk besides, ${size}`, bytesPerBlock, "B/block", { atMost: 80 });
  figure(`of which by the backfill, ${size}`, backfilledBytes / last, "B/block", { atMost: 10 });
}

async function bytesOf({ sql }: BenchDatabase, tables: string): Promise<number> {
  const [{ bytes }] = await sql`
    select sum(pg_total_relation_size(relid))::float8 as bytes from pg_stat_user_tables where relname ~ ${tables}`;
  return bytes;
}
