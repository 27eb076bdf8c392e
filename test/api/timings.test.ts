import { expect, test } from "bun:test";
import { Histogram, Registry } from "prom-client";
import { Outcomes } from "../../src/api/outcomes.ts";
import { Timings } from "../../src/api/timings.ts";
import { pick, seededRandom } from "../../src/simulator/random.ts";

test("the timings are printed as prom-client's own histogram prints them", async () => {
  const [ours, theirs, timings, random] = [new Registry(), new Registry(), new Timings(), seededRandom(1)];
  ours.registerMetric(timings);
  const histogram = new Histogram({
    name: "wallet_api_request_seconds",
    help: "Time to answer a request that succeeded.",
    labelNames: ["transport", "method"],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5],
    registers: [theirs],
  });
  for (let index = 0; index < 500; index++) {
    const [transport, method] = [pick(random, ["rest", "grpc"]), pick(random, ["a", "b"])];
    const seconds = pick(random, [0, 0.5, 5, 10 ** (5 * random() - 4)]);
    timings.observe(transport, method, seconds);
    histogram.observe({ transport, method }, seconds);
  }
  const linesOf = async (registry) => (await registry.metrics()).split("\n").sort();
  expect(await linesOf(ours)).toEqual(await linesOf(theirs));
});

test("answers are counted once, however often the metrics are read", async () => {
  const registry = new Registry();
  const outcomes = new Outcomes(registry, () => {});
  for (const count of [1, 2, 3]) {
    await outcomes.measure("rest", `method ${count % 2}`, async () => {});
    expect(await registry.metrics()).toContain(`wallet_api_requests_total{transport="rest",outcome="ok"} ${count}\n`);
  }
});
