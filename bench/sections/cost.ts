import { SimulatedNode } from "../../src/simulator/node.ts";
import type { Sample } from "../cost/bystander.ts";
import { catchingUp } from "../cost/catching-up.ts";
import { CROWDED_BLOCK, costlyChain, HEAD, storeCostly } from "../cost/data.ts";
import { askAtFullRate, type Habit } from "../cost/heavy-client.ts";
import { type CostlyRequest, costlyRequests } from "../cost/requests.ts";
import { unfinishedRequests } from "../cost/unfinished.ts";
import { startBothApis } from "../reads/api.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { peakMemoryOf, script } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";

// Every request gets a short turn. Unread replies pile up, so the largest also get one that outlasts the API's deadline.
const [SHORT_SECONDS, LONG_SECONDS] = [0.4, 12];
const TRANSPORTS = ["REST", "gRPC"] as const;

export async function cost(cluster: BenchCluster): Promise<void> {
  heading(`One client at its full rate on every route, with long memos and a block of ${CROWDED_BLOCK.events} events`);
  const chain = costlyChain();
  await using database = await cluster.createDatabase();
  await using node = new SimulatedNode(chain);
  await storeCostly(database, chain, node.url);
  const env = { ...database.env, BLURT_RPC_URL: node.url, WALLET_API_ENABLE_CONFIG: 1, WALLET_API_ENABLE_DATABASE: 1 };
  const [{ id }] = await database.sql`select trx_id as id from wallet_events where block_num = ${HEAD} limit 1`;
  const requests = costlyRequests(id);
  const largest = await largestAnswered(env, requests);

  await using api = await startBothApis(env);
  const bystander = Bun.spawn([...script("cost/bystander.ts"), api.url, String(chain.header(HEAD).time)], {
    stdin: "pipe",
  });
  await Bun.sleep(1000);
  const turns: { name: string; at: number; growth: number }[] = [];
  async function turn(request: CostlyRequest, habit: Habit, seconds: number): Promise<void> {
    const [at, before] = [Date.now(), peakMemoryOf(api.pid)];
    await askAtFullRate(api, request, habit, seconds);
    const name = `${request.path}, ${habit.transport}, ${habit.reads ? "read" : "unread"}`;
    turns.push({ name, at, growth: peakMemoryOf(api.pid) - before });
  }
  for (const request of requests) {
    for (const transport of request.grpc ? TRANSPORTS : (["REST"] as const))
      for (const reads of [true, false]) await turn(request, { transport, reads }, SHORT_SECONDS);
  }
  for (const transport of TRANSPORTS) await turn(largest, { transport, reads: false }, LONG_SECONDS);
  await bystander.stdin.end();
  const { health, wallet }: Record<string, Sample[]> = await bystander.stdout.json();

  const hungriest = turns.toSorted((a, b) => b.growth - a.growth).slice(0, 3);
  figure("the API's peak memory", peakMemoryOf(api.pid), "MB", { atMost: 400 });
  for (const { name, growth } of hungriest) figure(`  added by ${name}`, growth, "MB");
  const during = ({ at }: Sample): string => turns.findLast((each) => each.at <= at)?.name ?? "the start";
  for (const [who, samples, share, atMost] of [
    ["/health", health, 1, 100],
    ["another wallet", wallet, 0.99, 50],
  ] as const) {
    const times = samples.map(({ ms }) => ms);
    const answered = (100 * samples.filter(({ ok }) => ok).length) / samples.length;
    figure(`${who}, answered of ${samples.length}`, answered, "%", { atLeast: 100 });
    figure(`${who}, ${share === 1 ? "slowest" : "p99"}`, percentile(times, share), "ms", { atMost });
    const slowest = samples.toSorted((a, b) => b.ms - a.ms);
    for (const [name, [{ ms }]] of Map.groupBy(slowest, during).entries().take(3)) figure(`  during ${name}`, ms, "ms");
  }
  await unfinishedRequests(env);
  await catchingUp(cluster);
}

/** Asks each request once, of an API of its own. One that fails costs nothing, and must not pass for a cheap one. */
async function largestAnswered(
  env: Record<string, string | number>,
  requests: CostlyRequest[],
): Promise<CostlyRequest> {
  await using api = await startBothApis({ ...env, WALLET_API_RATE_RPS: 0 });
  let largest = { request: requests[0], bytes: 0 };
  for (const request of requests) {
    const { target, ...init } = request.rest;
    const response = await fetch(api.url + target, init);
    if (response.headers.get("content-type") === "text/event-stream; charset=utf-8") {
      await response.body.cancel();
      continue;
    }
    const text = await response.text();
    if (response.status === 413) console.log(`  refused as too large: ${request.path}`);
    else if (!response.ok) throw new Error(`${request.path}: ${text}`);
    if (request.grpc && text.length > largest.bytes) largest = { request, bytes: text.length };
  }
  figure(`largest reply (${largest.request.path})`, largest.bytes / 1e6, "MB");
  return largest.request;
}
