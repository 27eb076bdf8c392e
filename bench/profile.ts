import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { basename, join } from "node:path";
import { Command } from "commander";
import { runBackfill } from "../src/cli/ingest/backfill.ts";
import { parseSettings } from "../src/config/settings.ts";
import { createLogger } from "../src/runtime/log.ts";
import { CHAIN_NAMES, CHAINS } from "./support/chains.ts";
import { startCluster } from "./support/cluster.ts";
import { checkRows } from "./support/digest.ts";
import { startNodes } from "./support/processes.ts";
import { figure, heading } from "./support/report.ts";

const DIRECTORY = join(import.meta.dir, "profiles");
const SHOWN = 15;

async function printTopFunctions(files: string[]): Promise<void> {
  const samples = new Map<string, number>();
  let total = 0;
  for (const file of files) {
    const profile = await Bun.file(join(DIRECTORY, file)).json();
    const frames = new Map(profile.nodes.map((node) => [node.id, node.callFrame]));
    for (const id of profile.samples) {
      const { functionName, url } = frames.get(id);
      const name = `${functionName || "(anonymous)"} ${basename(url)}`;
      samples.set(name, (samples.get(name) ?? 0) + 1);
      total++;
    }
  }
  for (const [name, count] of [...samples].sort((a, b) => b[1] - a[1]).slice(0, SHOWN)) {
    figure(name, (100 * count) / total, "%");
  }
}

new Command("bun run bench:profile")
  .description("Write CPU profiles of a backfill, and print its top functions.")
  .parse();
rmSync(DIRECTORY, { recursive: true, force: true });
mkdirSync(DIRECTORY);
await using cluster = await startCluster();
const session = new Session();
session.connect();
await session.post("Profiler.enable");

for (const chain of CHAIN_NAMES) {
  const { shardSize } = CHAINS[chain];
  const blocks = CHAINS[chain].blocks;
  await using nodes = await startNodes({ chain, head: blocks });
  await using database = await cluster.createDatabase();
  const context = {
    settings: parseSettings({ BACKFILL_RPC_URLS: nodes.url, BACKFILL_SHARD_SIZE: String(shardSize) }),
    log: createLogger("warn", process.stderr),
    signal: new AbortController().signal,
  };
  const prefix = join(DIRECTORY, chain);
  const preload = [join(import.meta.dir, "support/profiled-thread.ts")];
  await session.post("Profiler.start");
  await runBackfill(context, database.writer, { preload, env: { PROFILE_PREFIX: prefix } });
  await Bun.write(`${prefix}-main.cpuprofile`, JSON.stringify((await session.post("Profiler.stop")).profile));
  await checkRows(database.sql, "wallet_events", await nodes.expected(blocks));
  const files = readdirSync(DIRECTORY).filter((file) => file.startsWith(chain));
  heading(`Own time in the backfill of the ${chain} chain, over ${files.length} threads`);
  await printTopFunctions(files);
}
console.log(`\nThe profiles are in ${DIRECTORY}; Chrome's developer tools open them.`);
