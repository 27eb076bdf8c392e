import { expect, test } from "bun:test";
import { once } from "node:events";
import { connect, createServer } from "node:http2";
import { connect as connectTcp } from "node:net";
import { allocateCounters } from "../../../src/api/limits/counters.ts";
import { Limits } from "../../../src/api/limits/limits.ts";
import { closeWhenIdle } from "../../../src/api/v2/grpc-connections.ts";
import { AvailabilityService } from "../../../src/generated/v2/wallet/v2/availability_pb.ts";
import { bulkSnapshot } from "../../../src/queries/bulk.ts";
import { chainWith, curation, databaseWith, transfer } from "../../support/chains.ts";
import { afterTest } from "../../support/cleanup.ts";
import { startApi } from "../../support/services.ts";
import { until } from "../../support/tools.ts";
import { grpcClient, openStream, rest } from "../../support/v2.ts";

const rewards = (count) => ({ virtual: Array.from({ length: count }, (_, index) => curation(`curator${index % 50}`)) });
const longMemos = {
  transactions: Array.from({ length: 15 }, () => [transfer("alice", "bob", "1.000", "m".repeat(2000))]),
};
const CONTENTS = { 2: rewards(4500), 3: rewards(2000), 4: rewards(1) };
for (let block = 10; block < 30; block++) CONTENTS[block] = longMemos;
const apiWith = async (env = {}) => startApi(await databaseWith(chainWith(60, CONTENTS)), env);
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

test("blocks above the limit of events or bytes are refused, and can be counted, paged and streamed", async () => {
  const api = await apiWith();
  const body = JSON.stringify({ ranges: Array(2).fill({ from: 3, to: 3 }) });
  for (const [path, init] of [
    ["block?height=2"],
    ["block-range?from=3&to=4"],
    ["block-range?from=10&to=29"],
    ["block-ranges", { method: "POST", body }],
  ]) {
    expect((await rest(api, `availability/${path}`, init)).error).toMatchObject({
      code: 413,
      message: expect.stringContaining("from_seq"),
    });
  }
  expect((await rest(api, "availability/block?height=3")).events).toHaveLength(2000);
  expect((await rest(api, "availability/block-range?from=10&to=19")).blocks).toHaveLength(10);
  expect((await rest(api, "availability/block?height=3&from_seq=0")).nextSeq).toBeUndefined();
  expect((await rest(api, "availability/block?height=3&from_seq=4000000000")).status).toBe(200);

  const pages = [];
  for (let seq = 0; seq !== undefined; seq = pages.at(-1).nextSeq)
    pages.push(await rest(api, `availability/block?height=2&from_seq=${seq}`));
  expect(pages.map(({ events }) => events.length)).toEqual([2000, 2000, 500]);
  expect(pages.flatMap(({ events }) => events.map(({ blockSeq = 0 }) => blockSeq))).toEqual(upTo(4500));

  expect((await rest(api, "explorer/search?query=2")).blocks).toMatchObject([{ height: "2", eventCount: 4500 }]);
  expect((await rest(api, "availability/transaction?height=10&index=1")).events).toHaveLength(2);

  const stream = await openStream(api, "events?from=1&op_types=curation_reward");
  await until(() => stream.frames.length >= 6501);
  expect(stream.frames.map(({ id }) => id)).toEqual([
    ...upTo(4500).map((seq) => `2-${seq}`),
    ...upTo(2000).map((seq) => `3-${seq}`),
    "4-0",
  ]);
});

test.each(["REST", "gRPC"])("a large reply on %s is charged by its bytes", async (transport) => {
  const api = await apiWith({ WALLET_API_RATE_RPS: "0.01", WALLET_API_RATE_BURST: "4" });
  const range = { from: 10, to: 19 };
  const { blocks } = await (transport === "REST"
    ? rest(api, `availability/block-range?${new URLSearchParams(range)}`)
    : grpcClient(api, AvailabilityService).getBlockRange(range));
  expect(blocks).toHaveLength(10);
  expect((await rest(api, "wallet/history?account=alice&limit=1")).status).toBe(429);
});

test("bulk reads take turns, and a client whose reads were dear loses its place in the line", async () => {
  const limits = new Limits({ requestsPerSecond: 1, burst: 3, maxInFlight: 0, deadlineMs: 20_000 }, allocateCounters());
  const reader = { snapshot: (work) => work() };
  const log = [];
  const ask = (client, ms) =>
    limits
      .serve({ client, signal: new AbortController().signal }, (signal) =>
        bulkSnapshot(
          reader,
          async () => {
            log.push(`${client} starts`);
            await Bun.sleep(ms);
            log.push(`${client} ends`);
          },
          signal,
        ),
      )
      .then(
        () => "answered",
        ({ reason }) => reason,
      );
  expect(await Promise.all([ask("a", 300), ask("a", 300), ask("b", 0)])).toEqual([
    "answered",
    "rate-limited",
    "answered",
  ]);
  expect(log).toEqual(["a starts", "a ends", "b starts", "b ends"]);
});

test("a gRPC reply that is never read is dropped", async () => {
  const api = await apiWith({ WALLET_API_REQUEST_TIMEOUT_MS: "1500" });
  // With no window, the server can send none of the reply.
  const session = connect(api.grpcUrl, { settings: { initialWindowSize: 0 } });
  afterTest(() => session.destroy());
  await once(session, "localSettings");
  const call = session.request({
    ":method": "POST",
    ":path": "/wallet.v2.AvailabilityService/GetBlockRange",
    "content-type": "application/grpc",
    te: "trailers",
  });
  call.on("error", () => {});
  call.end(Buffer.from([0, 0, 0, 0, 4, 0x08, 10, 0x10, 19]));
  const [headers] = await once(call, "response");
  expect(headers[":status"]).toBe(200);
  await until(() => call.closed);
});

test("a connection without calls is closed, even one that never spoke, and one with an open call is kept", async () => {
  const server = createServer((_, response) => response.write("open"));
  server.on("session", (session) => closeWhenIdle(session, 500));
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterTest(() => void server.close());
  const { port } = server.address();
  const busy = connect(`http://127.0.0.1:${port}`);
  const call = busy.request({ ":path": "/" });
  await once(call, "response");
  const [idle, silent] = [connect(`http://127.0.0.1:${port}`), connectTcp(port, "127.0.0.1").resume()];
  await Promise.all([once(idle, "close"), once(silent, "close")]);
  expect(busy.closed || busy.destroyed).toBe(false);
  call.resume().close();
  await once(busy, "close");
});
