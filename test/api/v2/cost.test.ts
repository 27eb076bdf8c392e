import { expect, test } from "bun:test";
import { once } from "node:events";
import { connect } from "node:http2";
import { create, fromBinary, toJson, toJsonString } from "@bufbuild/protobuf";
import { allocateCounters } from "../../../src/api/limits/counters.ts";
import { Limits } from "../../../src/api/limits/limits.ts";
import { encodeStreamed } from "../../../src/api/v2/stream-encoding.ts";
import { AvailabilityService, StreamedBlockSchema } from "../../../src/generated/v2/wallet/v2/availability_pb.ts";
import { bulkSnapshot } from "../../../src/queries/chain/bulk.ts";
import { CrowdedBlocks } from "../../../src/queries/chain/crowded-blocks.ts";
import { Reader } from "../../../src/store/read/reader.ts";
import { blocksOf, chainWith, curation, databaseWith, openWriter, transfer } from "../../support/chains.ts";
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
  expect(new Set(stream.frames.map(({ id }) => id)).size).toBe(6501);
  expect(stream.frames.map(({ event }) => `${event.blockNum}-${event.blockSeq ?? 0}`)).toEqual([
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

const limitsWith = (options) => new Limits({ maxInFlight: 0, deadlineMs: 20_000, ...options }, allocateCounters());
const outcomeOf = (answer) =>
  answer.then(
    () => "answered",
    ({ reason }) => reason,
  );

async function bulkReads(options) {
  const limits = limitsWith(options);
  const database = await databaseWith(chainWith(60, CONTENTS));
  const reader = new Reader(database.reader, { maxConnections: 2, statementTimeoutMs: 20_000 });
  afterTest(() => reader[Symbol.asyncDispose]());
  return (client, work, signal = new AbortController().signal) =>
    outcomeOf(limits.serve({ client, signal }, (within) => bulkSnapshot(reader, work, within.signal)));
}

test("bulk reads run one at a time, and go round the clients", async () => {
  const ask = await bulkReads({ requestsPerSecond: 0 });
  const log = [];
  const logged = (client) => async (sql) => {
    log.push(client);
    await sql`select 1`;
    log.push(".");
  };
  await Promise.all([..."aaabbc"].map((client) => ask(client, logged(client))));
  expect(log.join("")).toBe("a.b.c.a.b.a.");
});

test("a bulk read is charged for its work, not for a stall, unless its client hangs up", async () => {
  const ask = await bulkReads({ requestsPerSecond: 0.01, burst: 3 });
  const stalled = (sql) => sql`select pg_sleep(0.2)`;
  const dear = (sql) => sql`
    select sum((select count(*) from accounts where id = 1 + n % 50)) from generate_series(1, 100000) n`;
  const nothing = async () => {};
  expect([await ask("a", stalled), await ask("a", nothing)]).toEqual(["answered", "answered"]);
  expect([await ask("b", dear), await ask("b", nothing)]).toEqual(["answered", "rate-limited"]);

  const hangUp = new AbortController();
  const abandoned = async (sql) => {
    await stalled(sql);
    hangUp.abort();
    await sql`select pg_sleep(10)`;
  };
  expect(await ask("c", abandoned, hangUp.signal)).toBe("cancelled");
  expect(await ask("c", nothing)).toBe("rate-limited");
});

test("a client's burst starts one request at a time, behind other clients, and stops once it is overdrawn", async () => {
  const limits = limitsWith({ requestsPerSecond: 1, burst: 5 });
  const ask = (client, work) => outcomeOf(limits.serve({ client, signal: new AbortController().signal }, work));
  const started = [];
  await Promise.all([..."aaab"].map((client) => ask(client, async () => started.push(client))));
  expect(started.join("")).toBe("abaa");

  const large = () => ask("c", async () => limits.chargeReply("c", 10e6));
  expect(await Promise.all([large(), large()])).toEqual(["answered", "rate-limited"]);

  // The first request ends only once the second has run.
  const second = Promise.withResolvers();
  const both = [ask("d", () => second.promise), ask("d", async () => second.resolve())];
  expect(await Promise.all(both)).toEqual(["answered", "answered"]);
});

test("the reads of a client's exports take turns too", async () => {
  const limits = limitsWith({ requestsPerSecond: 1, burst: 5, maxStreams: 0, maxStreamsPerClient: 0 });
  const started = [];
  await Promise.all(
    [..."aaab"].map(async (client) => {
      const { signal } = new AbortController();
      using _place = limits.openExport({ client, signal });
      await limits.step(signal, async () => started.push(client));
    }),
  );
  expect(started.join("")).toBe("abaa");
});

test("a crowded block is streamed whole on both transports", async () => {
  const api = await apiWith();
  const stream = await openStream(api, "blocks?from=2");
  await until(() => stream.frames.length > 0);
  const { type: _, ...sent } = stream.frames[0];
  expect(sent.block.events.map(({ blockSeq = 0 }) => blockSeq)).toEqual(upTo(4500));
  for await (const message of grpcClient(api, AvailabilityService).streamBlocks({ from: 2 })) {
    expect(toJson(StreamedBlockSchema, message)).toEqual(sent);
    break;
  }
});

test("streams share one copy of a crowded block, until something stored is taken back", async () => {
  const chain = chainWith(60, CONTENTS);
  const database = await databaseWith(chain);
  const { sql } = database;
  const crowded = new CrowdedBlocks();
  const first = await crowded.read(sql, 2);
  expect(first.events).toHaveLength(4500);
  expect((await crowded.read(sql, 2)) === first).toBe(true);
  await (await openWriter(database, chain)).replace(blocksOf(chain, 2, 2));
  expect((await crowded.read(sql, 2)) === first).toBe(false);
});

test("a crowded block is encoded in slices, with other work in between, to what the library gives", async () => {
  const events = upTo(1001).map((blockSeq) => ({ blockSeq, memo: "{} é" }));
  const message = create(StreamedBlockSchema, { id: "2", block: { height: 2n, events, irreversible: true } });
  const order = [];
  setImmediate(() => order.push("other"));
  const encoded = async (format) => Buffer.concat(await encodeStreamed(StreamedBlockSchema, message, format));
  expect((await encoded("json")).toString()).toBe(toJsonString(StreamedBlockSchema, message));
  expect(order).toEqual(["other"]);
  expect(fromBinary(StreamedBlockSchema, await encoded("binary"))).toEqual(message);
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
