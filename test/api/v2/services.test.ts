import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { formatTime } from "../../../src/events/time.ts";
import { blocksOf, busyChain, databaseWith, eventsWithIds, startNode } from "../../support/chains.ts";
import { startApi } from "../../support/services.ts";
import { asJsonRpc, rest } from "../../support/v2.ts";

const chain = busyChain(400, { timeOf: (number) => 1_600_000_000 + 700 * number });
const SERVED = eventsWithIds(chain, 21, 300).map(({ trx_in_block: _, extra: __, ...event }) => event);
const MODULES = { WALLET_API_ENABLE_CONFIG: "true", WALLET_API_ENABLE_DATABASE: "true" };
// Blocks above the window are stored too, and must show nowhere.
const partialApi = async (env = {}) =>
  startApi(
    await databaseWith(chain, [
      [21, 300],
      [303, 400],
    ]),
    { WALLET_API_ALLOW_PARTIAL: "true", ...env },
  );

function countsOf(events) {
  const byType = Object.entries(Object.groupBy(events, (event) => event.op_type)).map(([type, own]) => [
    type,
    `${own.length}`,
  ]);
  return events.length === 0 ? {} : { total: `${events.length}`, byType: Object.fromEntries(byType) };
}

test("blocks and transactions hold their events, and only within the window", async () => {
  const api = await partialApi();
  const inBlocks = (from, to) => SERVED.filter((event) => event.block_num >= from && event.block_num <= to);
  const eventsIn = ({ blocks }) => blocks.flatMap((block) => block.events ?? []).map(asJsonRpc);
  expect(await rest(api, "availability/block?height=64")).toMatchObject({
    height: "64",
    time: formatTime(chain.header(64).time),
    irreversible: true,
  });
  expect(eventsIn(await rest(api, "availability/block-range?from=60&to=159"))).toEqual(inBlocks(60, 159));
  const body = JSON.stringify({
    ranges: [
      { from: 299, to: 300 },
      { from: 21, to: 22 },
    ],
  });
  expect(eventsIn(await rest(api, "availability/block-ranges", { method: "POST", body }))).toEqual([
    ...inBlocks(299, 300),
    ...inBlocks(21, 22),
  ]);
  for (const { trx_id, block_num, trx_in_block } of blocksOf(chain, 290, 310)
    .flatMap((block) => block.events)
    .filter((event) => event.trx_id)) {
    const found = await rest(api, `availability/transaction?id=${trx_id.toUpperCase()}`);
    expect(found.events?.map(asJsonRpc) ?? []).toEqual(SERVED.filter((event) => event.trx_id === trx_id));
    if (block_num <= 300)
      expect(await rest(api, `availability/transaction?height=${block_num}&index=${trx_in_block}`)).toEqual(found);
  }
  for (const height of [20, 303]) expect((await rest(api, `availability/block?height=${height}`)).status).toBe(404);
});

test("counts over any range of blocks, and histograms over any period, agree with the events", async () => {
  const api = await partialApi();
  const ends = fc
    .tuple(fc.integer({ min: 21, max: 300 }), fc.integer({ min: 21, max: 300 }))
    .map((pair) => pair.sort((a, b) => a - b));
  await fc.assert(
    fc.asyncProperty(ends, fc.constantFrom("hour", "day"), async ([from, to], interval) => {
      const { events } = await rest(api, `node/event-count?from=${from}&to=${to}`);
      expect(events).toEqual(countsOf(SERVED.filter((event) => event.block_num >= from && event.block_num <= to)));
      const [since, until] = [formatTime(chain.header(from).time - 20_000), formatTime(chain.header(to).time + 20_000)];
      const { points } = await rest(api, `explorer/histogram?interval=${interval}&from=${since}&to=${until}`);
      const within = SERVED.filter(({ timestamp }) => timestamp >= since && timestamp < until);
      const of = ({ start }) =>
        within.filter(({ timestamp }) => timestamp.startsWith(start.slice(0, interval === "day" ? 10 : 13)));
      expect(points.map((point) => point.events)).toEqual(points.map((point) => countsOf(of(point))));
      expect(points.flatMap(of)).toEqual(within);
    }),
    { numRuns: 30 },
  );
});

test("the explorer's lists, summary and search", async () => {
  const api = await partialApi();
  const transfers = SERVED.filter((event) => event.op_type === "transfer" && event.role === "sender").reverse();
  expect((await rest(api, "explorer/transfers?limit=30")).transfers.map(asJsonRpc)).toEqual(transfers.slice(0, 30));
  expect((await rest(api, "explorer/blocks?limit=5&height=23")).blocks.map((block) => block.height)).toEqual([
    "23",
    "22",
    "21",
  ]);
  expect(await rest(api, "explorer/summary")).toMatchObject({
    latestBlock: { height: "300" },
    events: countsOf(SERVED),
  });
  const search = (query) => rest(api, `explorer/search?query=${encodeURIComponent(query)}`);
  expect((await search(" @User-1")).accounts).toEqual(["user-1", "user-10", "user-11", "user-12"]);
  expect((await search("250")).blocks[0].height).toBe("250");
  expect((await search(transfers[0].trx_id)).transactions).toEqual([
    { id: transfers[0].trx_id, height: `${transfers[0].block_num}` },
  ]);
  for (const query of ["%", "user_", "350", "9".repeat(30)]) expect(await search(query)).toEqual({ status: 200 });
});

test("coverage, the node's figures from one cached read, and the optional services", async () => {
  let asked = 0;
  const node = startNode(chain, () => void asked++);
  const api = await partialApi({ ...MODULES, BLURT_RPC_URL: node.url.replace("//", "//user:s3cret@") });
  expect((await rest(api, "node/coverage")).gaps).toEqual([
    { from: 1, to: 20 },
    { from: 301, to: 302 },
  ]);
  expect(await rest(api, "node/backfill-progress")).toEqual({ status: 200, storedBlocks: 378, missingBlocks: 22 });
  expect(await rest(api, "node/upstream")).toMatchObject({ version: "0.7.0", headBlock: 400 });
  expect(await rest(api, "token/vesting-rate")).toMatchObject({
    height: "400",
    blurtPerVests: "1.000001046810",
    time: formatTime(chain.header(400).time),
  });
  for (let round = 0; round < 30; round++) expect((await rest(api, "token/supply")).supply).toBe("388032944.425");
  expect(asked).toBeLessThan(15);
  const config = await rest(api, "config/runtime");
  expect(config).toMatchObject({ nodeUrlCount: 1, maxLimit: 200, deadlineMs: 10_000 });
  expect(JSON.stringify(config)).not.toMatch(/s3cret|127\.0|postgres/);
  expect((await rest(api, "database/table-sizes")).tables.map((table) => table.name)).toContain(
    "wallet_operation_events",
  );
  expect((await rest(api, "database/migration-status")).applied[0]).toEqual({ version: 1, name: "events" });
});
