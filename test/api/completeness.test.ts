import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { status as Status } from "@grpc/grpc-js";
import { formatTime } from "../../src/events/time.ts";
import { WalletService } from "../../src/generated/v2/wallet/v2/wallet_pb.ts";
import { blocksOf, busyChain, databaseWith, recordedChain, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { runCommand } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { startApi, startTail } from "../support/services.ts";
import { rejection } from "../support/tools.ts";
import { grpcClient, rest } from "../support/v2.ts";

const PARTIAL = { WALLET_API_ALLOW_PARTIAL: "true" };
const INCOMPLETE = "history incomplete";
const METHODS = ["wallet_history", "author_rewards", "curation_rewards", "reward_totals", "reward_series"];
const ROUTES = ["history", "author-rewards", "curation-rewards", "reward-totals", "reward-series"];
const now = () => Math.floor(Date.now() / 1000);
const download = (api, query) => fetch(`${api.url}/export.csv?format=events&${new URLSearchParams(query)}`);

/** The error's message, or "ok", from each JSON-RPC and REST route that takes a period. */
async function outcomesOf(api, account, period) {
  const replies = await Promise.all([
    ...METHODS.map((method) => api.reply(`get_${method}`, { account, ...period })),
    ...ROUTES.map((route) => rest(api, `wallet/${route}?${new URLSearchParams({ account, ...period })}`)),
    rest(api, `explorer/histogram?${new URLSearchParams(period)}`),
  ]);
  return [...new Set(replies.map(({ error }) => error?.message ?? "ok"))];
}

test("an index that ends in July 2020 does not answer for the year 2020, unless it is told to", async () => {
  const database = await databaseWith(await recordedChain(), [[1, 110]]);
  const [api, lenient] = [await startApi(database), await startApi(database, PARTIAL)];
  const year = { from: "2020-01-01", to: "2021-01-01" };
  expect(await outcomesOf(api, "alice", year)).toEqual([INCOMPLETE]);
  expect(await outcomesOf(lenient, "alice", year)).toEqual(["ok"]);
  expect(await rejection(grpcClient(api, WalletService).getRewardTotals({ account: "alice", ...year }))).toMatchObject({
    code: Status.UNAVAILABLE,
    details: INCOMPLETE,
  });
  for (const period of [year, {}]) {
    const refused = await download(api, { account: "alice", ...period });
    expect([refused.status, await refused.text()]).toEqual([
      503,
      expect.stringMatching(/^history incomplete.*2020-07-14.*"to"/),
    ]);
    expect((await download(lenient, { account: "alice", ...period })).status).toBe(200);
  }
  const cwd = temporaryDirectory();
  for (const flags of [["--from", year.from, "--to", year.to], []]) {
    expect(
      await runCommand(["export", "--format", "events", "alice", "-o", "alice.csv", ...flags], database.env, cwd),
    ).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/history incomplete.*2020-07-14.*--to.*WALLET_API_ALLOW_PARTIAL/),
    });
  }
  expect(readdirSync(cwd)).toEqual([]);
  expect((await runCommand(["export", "--format", "events", "alice", "--to", "2020-07-14"], database.env)).code).toBe(
    0,
  );
});

test("a period may end ten minutes after the last block and no later; without an end the lag is the caller's", async () => {
  const chain = busyChain(30);
  const [api, last] = [await startApi(await databaseWith(chain)), chain.header(30).time];
  expect(await outcomesOf(api, "user-1", { to: formatTime(last + 600) })).toEqual(["ok"]);
  expect(await outcomesOf(api, "user-1", { to: formatTime(last + 601) })).toEqual([INCOMPLETE]);
  expect(await outcomesOf(api, "user-1", {})).toEqual(["ok"]);
  expect((await api.reply("get_wallet_history", { account: "user-1", limit: 1, to: "2021-01-01" })).error).toEqual({
    code: -32603,
    message: INCOMPLETE,
  });
});

test("an index that is up to date answers for a period that ends in the future, and exports without an end", async () => {
  const start = now() - 150;
  const api = await startApi(await databaseWith(busyChain(30, { timeOf: (number) => start + 3 * number })));
  const to = formatTime(now() + 5 * 86_400);
  expect(await outcomesOf(api, "user-1", { to })).toEqual(["ok"]);
  for (const period of [{ to }, {}]) expect((await download(api, { account: "user-1", ...period })).status).toBe(200);
});

test("an export is judged by its last irreversible block", async () => {
  const start = now() - 30 * 120;
  const chain = busyChain(30, { timeOf: (number) => start + 120 * number, reversibleBlocks: 10, history: "chainbase" });
  const database = await createDatabase();
  await startTail(database, startNode(chain), { INDEXER_TARGET_IRREVERSIBLE: "false" }).reach(29);
  const [api, to] = [await startApi(database), formatTime(now())];
  expect(await outcomesOf(api, "user-1", { to })).toEqual(["ok"]);
  expect(await (await download(api, { account: "user-1", to })).text()).toContain(formatTime(chain.header(20).time));
  expect((await download(api, { account: "user-1" })).status).toBe(503);
});

const chain = busyChain(300);
const idIn = (first, last) =>
  blocksOf(chain, first, last)
    .flatMap((block) => block.events)
    .find((event) => event.trx_id).trx_id;
const lookUpsOf = (id, height) => [
  `availability/transaction?id=${id}`,
  `availability/transaction?height=${height}&index=0`,
  `availability/block?height=${height}`,
  `availability/block-range?from=${height}&to=${height + 5}`,
  `explorer/blocks?height=${height}&limit=1`,
  `explorer/search?query=${id}`,
  `explorer/search?query=${height}`,
  "explorer/search?query=nobody",
  `node/event-count?from=${height}&to=${height + 5}`,
];
const BEFORE = ["explorer/summary", "explorer/histogram", "explorer/blocks?height=285", "explorer/transfers?limit=100"];

test.each([
  ["before", [[281, 300]], [...lookUpsOf(idIn(10, 20), 10), ...BEFORE]],
  [
    "after",
    [
      [1, 100],
      [281, 300],
    ],
    lookUpsOf(idIn(150, 160), 150),
  ],
])("what lies in missing blocks %s the window is never said not to exist", async (_, ranges, paths) => {
  const database = await databaseWith(chain, ranges);
  const [api, lenient] = [await startApi(database), await startApi(database, PARTIAL)];
  for (const path of paths) {
    expect([path, await rest(api, path)]).toMatchObject([path, { status: 503, error: { message: INCOMPLETE } }]);
    expect(`${path} ${(await rest(lenient, path)).status}`).toMatch(/ (200|404)$/);
  }
  const [first, last] = ranges[0];
  for (const path of [
    `availability/transaction?id=${idIn(first, last)}`,
    `explorer/search?query=${first}`,
    "explorer/search?query=user-1",
    "explorer/blocks",
    "explorer/transfers?limit=1",
    "node/event-count",
  ])
    expect([path, (await rest(api, path)).status]).toEqual([path, 200]);
});

test("in a whole history, an invented id and a block to come are not found", async () => {
  const api = await startApi(await databaseWith(chain));
  for (const path of [`availability/transaction?id=${"a".repeat(40)}`, "availability/block?height=301"])
    expect((await rest(api, path)).status).toBe(404);
  for (const query of ["a".repeat(40), "301", "nobody"])
    expect(await rest(api, `explorer/search?query=${query}`)).toEqual({ status: 200 });
});
