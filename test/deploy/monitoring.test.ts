import { expect, test } from "bun:test";
import { join } from "node:path";
import { doubled, rewriteOperations } from "../../src/simulator/faults.ts";
import { busyChain, startNode } from "../support/chains.ts";
import { ROOT, spawnProcess } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { proxyDatabase } from "../support/database-proxy.ts";
import { startApi, startTail } from "../support/services.ts";
import { until } from "../support/tools.ts";

const PROMTOOL = Bun.which("promtool");
const ALERTS = Bun.YAML.parse(await Bun.file(join(ROOT, "deploy/alerts.yml")).text()).groups[0].rules;
const scrape = async (service) => (await fetch(`${service.lines.find((line) => line.metrics).metrics}/metrics`)).text();

test("the roles export true values, and every metric that an alert reads", async () => {
  const database = await proxyDatabase(await createDatabase());
  const node = startNode(
    busyChain(60),
    rewriteOperations((all, block) => (block === 30 ? doubled(all) : all)),
  );
  const tail = startTail(
    database,
    { url: node.url.replace("//", "//user:s3cret@") },
    { INDEXER_START_BLOCK: "21", INDEXER_METRICS_ADDR: "127.0.0.1:0" },
  );
  await until(() => tail.logged(/caught up/).length > 0);
  const api = await startApi(database, { WALLET_API_METRICS_ADDR: "127.0.0.1:0" });
  await api.call("get_status");
  const text = (await scrape(tail)) + (await scrape(api));
  for (const line of [
    "wallet_first_block 21",
    "wallet_indexed_block 60",
    "wallet_missing_blocks 20",
    "wallet_written_blocks_total 40",
    `wallet_node_undoubled_blocks_total{node="${node.url}"} 1`,
  ]) {
    expect(text).toContain(`\n${line}\n`);
  }
  for (const name of ALERTS.flatMap(({ expr }) => expr.match(/wallet_\w+/g) ?? []))
    expect(text).toMatch(new RegExp(`^${name}[{ ]`, "m"));
  expect(text).not.toContain("s3cret");
  expect((await fetch(`${api.url}/metrics`)).status).toBe(404);
  database.setDown(true);
  expect(await scrape(api)).toContain("wallet_database_up 0");
});

test("a latency alert's threshold is the edge of a bucket, so that it never fires on an estimate", async () => {
  const api = await startApi(await createDatabase(), { WALLET_API_METRICS_ADDR: "127.0.0.1:0" });
  await api.call("get_status");
  const text = await scrape(api);
  const quantiles = ALERTS.filter(({ expr }) => expr.includes("histogram_quantile"));
  expect(quantiles).not.toBeEmpty();
  for (const { expr } of quantiles) {
    const [, metric, threshold] = /(wallet_\w+_bucket).*> ([\d.]+)$/.exec(expr);
    expect(text).toContain(`${metric}{le="${threshold}"`);
  }
});

test("the runbook explains every alert", async () => {
  const runbook = await Bun.file(join(ROOT, "docs/runbook.md")).text();
  expect(ALERTS.map(({ alert }) => alert).filter((name) => !runbook.includes(name))).toEqual([]);
});

test.skipIf(!PROMTOOL)("promtool accepts the configuration, and the alerts fire when they should", async () => {
  for (const args of [
    ["check", "config", "deploy/prometheus.yml"],
    ["test", "rules", "test/deploy/alerts.promtool.yml"],
  ]) {
    expect(await spawnProcess([PROMTOOL, ...args], {}, { cwd: ROOT }).finished()).toMatchObject({ code: 0 });
  }
});
