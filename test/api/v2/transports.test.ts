import { expect, test } from "bun:test";
import { status as Status } from "@grpc/grpc-js";
import { SERVICES } from "../../../src/generated/v2/services.ts";
import { CHROMIUM, openPage } from "../../support/browser.ts";
import { busyChain, databaseWith, recordedChain } from "../../support/chains.ts";
import { runCommand, spawnProcess } from "../../support/commands.ts";
import { ALL_TYPES, RECORDED_ACCOUNTS } from "../../support/oracle.ts";
import { startApi } from "../../support/services.ts";
import { rejection } from "../../support/tools.ts";
import { asJsonRpc, grpcClient, rest } from "../../support/v2.ts";

const GRPCURL = Bun.which("grpcurl");
const smallApi = async (env = {}) => startApi(await databaseWith(busyChain(30)), env);

test("JSON-RPC, REST and gRPC give the same events and totals for the whole recording", async () => {
  const api = await startApi(await databaseWith(await recordedChain()));
  const wallet = grpcClient(api, SERVICES.WalletService);
  const transports = [
    (request) => rest(api, `wallet/history?${new URLSearchParams(request)}`),
    (request) => wallet.getHistory(request),
  ];
  for (const account of RECORDED_ACCOUNTS) {
    for (const ask of transports) {
      const items = [];
      for (let page = {}, more = true; more; more = page.nextCursor) {
        page = await ask({
          account,
          opTypes: ALL_TYPES.join(),
          limit: 9,
          ...(page.nextCursor && { cursor: page.nextCursor }),
        });
        items.push(...(page.items ?? []).map(asJsonRpc));
      }
      expect(items).toEqual(await api.history({ account, op_types: ALL_TYPES }));
    }
    const { author_reward: expected } = (await api.call("get_reward_totals", { account })).totals;
    expect((await wallet.getRewardTotals({ account })).totals.authorReward).toMatchObject({
      amount: expected.amount,
      vestingAmount: expected.vesting_amount,
      count: BigInt(expected.count),
    });
  }
});

test("replies are canonical protoJSON, and parameters take either spelling", async () => {
  const api = await smallApi();
  expect(await rest(api, "status/block-height")).toEqual({ status: 200, height: "30" });
  expect(await rest(api, "wallet/history?account=nobody")).toEqual({
    status: 200,
    account: "nobody",
    indexer: { firstBlock: 1, indexedBlock: 30 },
  });
  const [snake, camel] = await Promise.all(
    ["op_types", "opTypes"].map((name) => rest(api, `wallet/history?account=user-1&${name}=transfer`)),
  );
  expect([snake.items[0].opType, snake]).toEqual(["transfer", camel]);
});

const post = (body) => ({ method: "POST", body });

test.each([
  ["status/uptime?x=1", {}, 400, /unknown parameter "x"/],
  ["wallet/history", {}, 400, /account: it is required/],
  ["wallet/history?account=bob&op_types=transfer&opTypes=transfer", {}, 400, /given twice/],
  ["wallet/history?account=bob&from=2021-02-30", {}, 400, /invalid from/],
  ["wallet/history?account=bob&limit=0", {}, 400, /invalid limit/],
  ["availability/block?height=", {}, 400, /height: expected a whole number/],
  ["availability/block?height=-1", {}, 400, /height: the number is out of range/],
  ["availability/block?height=4000000000", {}, 404, /is not served/],
  ["availability/block?height=0", {}, 404, /is not served/],
  ["availability/block-range?from=1&to=101", {}, 400, /at most 100/],
  ["availability/block-range?from=9&to=2", {}, 400, /after to/],
  ["availability/transaction", {}, 400, /exactly one of id and height/],
  [`availability/transaction?id=${"a".repeat(40)}&height=1&index=0`, {}, 400, /exactly one/],
  ["availability/stream/events?account=!", {}, 400, /invalid account/],
  ["availability/block-ranges?from=1", post("{}"), 400, /no query/],
  ["availability/block-ranges", post('{"rangez":[]}'), 400, /rangez/],
  ["availability/block-ranges", post("{"), 400, /invalid body/],
  ["availability/block-ranges", post(" ".repeat(70_000)), 413, /larger than/],
  ["availability/block-ranges", {}, 405, /use POST/],
  ["status/uptime", post("{}"), 405, /use GET/],
  ["no/such-path", {}, 404, /unknown path/],
  ["config/runtime", {}, 404, /not enabled/],
  ["database/table-sizes", {}, 404, /not enabled/],
  ["token/supply", {}, 503, /no node answers/],
])("refusal %#, of /v2/%s, is in the error envelope", async (path, init, code, message) => {
  const status = {
    400: "INVALID_ARGUMENT",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    413: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
  }[code];
  expect(await rest(await smallApi(), path, init)).toEqual({
    status: code,
    error: { code, status, message: expect.stringMatching(message) },
  });
});

test("all three transports draw on one rate limit, and a failure shows no detail", async () => {
  const database = await databaseWith(busyChain(30));
  const api = await startApi(database, { WALLET_API_RATE_RPS: "0.01", WALLET_API_RATE_BURST: "3" });
  const wallet = grpcClient(api, SERVICES.WalletService);
  await database.sql`drop table daily_rewards`;
  await api.call("get_status");
  expect((await rest(api, "wallet/reward-totals?account=bob")).error).toEqual({
    code: 500,
    message: "internal error",
    status: "INTERNAL",
  });
  expect(await rejection(wallet.getRewardTotals({ account: "bob" }))).toMatchObject({
    code: Status.INTERNAL,
    details: "internal error",
  });
  expect((await rest(api, "status/uptime")).error.status).toBe("RESOURCE_EXHAUSTED");
  expect((await rejection(wallet.getHistory({ account: "bob" }))).code).toBe(Status.RESOURCE_EXHAUSTED);
});

test("a gRPC port that was asked for and is taken stops the start", async () => {
  const database = await databaseWith(busyChain(1));
  const { stderr } = await runCommand(["api"], {
    ...database.env,
    GRPC_BIND_PORT: new URL((await startApi(database)).grpcUrl).port,
  });
  expect(stderr).toContain("already in use; change GRPC_BIND_PORT");
});

test.skipIf(!GRPCURL)("grpcurl works by reflection alone", async () => {
  const { host } = new URL((await smallApi()).grpcUrl);
  const grpcurl = async (flags, ...args) =>
    (await spawnProcess([GRPCURL, "-plaintext", ...flags, host, ...args], {}).finished()).output;
  const listed = await grpcurl([], "list");
  expect([listed.includes("wallet.v2.WalletService"), listed.includes("ConfigService")]).toEqual([true, false]);
  expect(JSON.parse(await grpcurl([], "grpc.health.v1.Health/Check"))).toEqual({ status: "SERVING" });
  expect(await grpcurl([], "describe", "wallet.v2.StatusService.GetUptime")).toContain("/v2/status/uptime");
  expect(
    JSON.parse(await grpcurl(["-d", '{"account":"user-1","limit":1}'], "wallet.v2.WalletService/GetHistory")).items,
  ).toHaveLength(1);
  expect(
    await grpcurl(["-max-time", "2", "-d", '{"from":30}'], "wallet.v2.AvailabilityService/StreamBlocks"),
  ).toContain('"height": "30"');
});

test.skipIf(!CHROMIUM)(
  "Swagger UI and Scalar each send a request, with no other host",
  async () => {
    const api = await smallApi();
    const { page, problems } = await openPage();
    const answered = () =>
      page.waitForResponse(`${api.url}/v2/status/block-height`).then((response) => response.json());
    await page.goto(`${api.url}/v2`);
    await page.getByText("Get the last block that is served").click();
    expect((await Promise.all([answered(), page.getByRole("button", { name: "Execute" }).click()]))[0]).toEqual({
      height: "30",
    });
    await page.goto(`${api.url}/v2/scalar#tag/statusservice/GET/v2/status/block-height`);
    await page.getByRole("button", { name: /Test Request.*\/v2\/status\/block-height/ }).click();
    expect((await Promise.all([answered(), page.getByRole("button", { name: /^Send/ }).first().click()]))[0]).toEqual({
      height: "30",
    });
    expect(problems.filter((problem) => /https?:\/\/(?!127\.0\.0\.1)/.test(problem))).toEqual([]);
  },
  120_000,
);
