import { deepStrictEqual as same } from "node:assert";
import { join } from "node:path";
import { askAbout, askNode } from "../rehearsal/answers.ts";
import type { Expected } from "../rehearsal/chain.ts";
import { GENESIS_ACCOUNTS, STRETCH } from "../rehearsal/shape.ts";
import { Watch } from "../rehearsal/watch.ts";
import type { BenchCluster, BenchDatabase } from "../support/cluster.ts";
import { peakMemoryOf, script, serve, startApi } from "../support/processes.ts";
import { figure, heading, options } from "../support/report.ts";
import { startUntilReady, temporaryDirectory } from "../support/start.ts";
import { archiveOf } from "./archive.ts";

export const SHORT_RUN = 4_000_000;
// The defaults of compose.yaml. `bun start` is held to the indexer's, though it has the API too.
const LIMITS = { indexer: 1074, api: 805, postgres: 2147 };
const TABLES = {
  events: "^wallet_operation|^block_streams|^daily|^hourly",
  ledger: "^ledger_",
  block_clock: "^block_clock",
};

/** What a longer run is compared with the short one by. */
type Measured = { rates: Record<string, number>; memory: Record<string, number> };

export async function rehearsal(cluster: BenchCluster): Promise<void> {
  const short = await rehearse(cluster, Math.min(options.blocks, SHORT_RUN));
  if (options.blocks <= SHORT_RUN) return;
  const long = await rehearse(cluster, options.blocks);
  heading("The long run against the short one");
  for (const [name, rate] of Object.entries(long.rates))
    figure(name, (100 * rate) / short.rates[name], "%", { atLeast: 80 });
  for (const [name, peak] of Object.entries(long.memory))
    figure(name, peak / short.memory[name], "×", { atMost: 1.25 });
}

async function rehearse(cluster: BenchCluster, wanted: number): Promise<Measured> {
  const blocks = Math.ceil(wanted / STRETCH) * STRETCH;
  using directory = temporaryDirectory();
  const genesis = join(directory.path, "snapshot.json");
  await using node = await serve([...script("rehearsal/node.ts"), String(blocks), genesis], {}, /^(http.*)\n/);
  const expected: Expected = await askNode(node.url, "expected");
  heading(`A rehearsal of mainnet: ${blocks} blocks, ${expected.events} events`);
  const measured: Measured = { rates: {}, memory: {} };
  function memory(name: string, megabytes: number, atMost: number): void {
    measured.memory[name] = megabytes;
    figure(name, megabytes, "MB", { atMost });
  }

  async function load(database: BenchDatabase, source: string, env: Record<string, string>, then?: typeof sweep) {
    const watch = new Watch(database, blocks);
    const { seconds, peakMegabytes } = await startUntilReady(database, blocks, env, async (pid) => {
      await watch.stop();
      await then?.(database, pid);
    });
    figure(`from ${source} to ready`, seconds / 60, "minutes");
    figure("  which is", blocks / seconds, "blocks/s");
    for (const stage of ["history", "ledger"] as const) {
      const name = `from ${source}: the last tenth of the ${stage}`;
      measured.rates[name] = watch.lastTenth(stage);
      figure(name, measured.rates[name], "blocks/s");
    }
    memory(`from ${source}: peak memory`, peakMegabytes, LIMITS.indexer);
    memory(`from ${source}: PostgreSQL's memory`, watch.postgresMegabytes, LIMITS.postgres);
    const [{ events }] = await database.sql`select count(*)::integer as events from wallet_operation_events`;
    same(events, expected.events);
  }

  const source = await cluster.createDatabase();
  const env = { BLURT_RPC_URL: node.url, LEDGER_GENESIS_FILE: genesis, PROOF_KEY_FILE: join(directory.path, "key") };
  await load(source, "the node", env, wanted === options.blocks ? sweep : undefined);
  await reportDisk(source);
  const archive = await archiveOf(source, directory.path, blocks);
  await source[Symbol.asyncDispose]();

  await using copy = await cluster.createDatabase();
  await load(copy, "the archive", archive);
  await using api = await startApi(copy.env);
  for (const sample of expected.sample) await askAbout(api.url, node.url, sample);
  memory("the API's peak memory", peakMemoryOf(api.pid), LIMITS.api);
  return measured;
}

/** Waits until the indexer has checked every account. Only the two that an unknown hardfork touches may differ. */
async function sweep({ sql }: BenchDatabase, pid: number): Promise<void> {
  const startedAt = performance.now();
  const minutesUntil = async (isDone: () => Promise<unknown[]>): Promise<number> => {
    while ((await isDone()).length === 0 && performance.now() - startedAt < 2 * 3_600_000) await Bun.sleep(5000);
    return (performance.now() - startedAt) / 60_000;
  };
  const unchecked = sql`select from ledger_accounts where due and not exists (select from account_checks where name = ledger_accounts.name)`;
  const moved = await minutesUntil(() => sql`select where not exists (${unchecked} and last_block > 0)`);
  const all = await minutesUntil(() => sql`select from check_state where swept_all`);
  figure("checking every account", all, "minutes", { atMost: 60 });
  figure("of which until those that have moved were checked", (100 * moved) / all, "%", { atMost: 50 });
  const [{ checked, unexplained }] = await sql`
    select count(*)::integer as checked, array_agg(name order by name) filter (where unexplained) as unexplained from account_checks`;
  figure("accounts checked", checked, "", { atLeast: GENESIS_ACCOUNTS });
  same(
    unexplained?.filter((name: string) => name !== "blurt.dao"),
    ["initblurt"],
  );
  figure("peak memory by then", peakMemoryOf(pid), "MB", { atMost: LIMITS.indexer });
}

async function reportDisk(database: BenchDatabase): Promise<void> {
  figure("the database", (await database.bytes()) / 1e9, "GB");
  for (const [name, tables] of Object.entries(TABLES)) {
    const [{ bytes }] = await database.sql`
      select sum(pg_total_relation_size(relid))::float8 as bytes from pg_stat_user_tables where relname ~ ${tables}`;
    figure(`  of which ${name}`, bytes / 1e9, "GB");
  }
}
