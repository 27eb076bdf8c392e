import { expect, spyOn, test } from "bun:test";
import { connect } from "node:net";
import { blockNumbers } from "../../../src/events/ranges.ts";
import { SERVICES } from "../../../src/generated/v2/services.ts";
import { IDLE_SECONDS } from "../../../src/runtime/listen.ts";
import { SimulatedChain } from "../../../src/simulator/chain.ts";
import {
  blocksOf,
  busyChain,
  curation,
  databaseWith,
  eventsWithIds,
  openWriter,
  startNode,
} from "../../support/chains.ts";
import { afterTest } from "../../support/cleanup.ts";
import { runCommand, startCommand } from "../../support/commands.ts";
import { createDatabase, signalServer } from "../../support/database.ts";
import { PASSWORDS, startPostgres, startStandby } from "../../support/servers.ts";
import { startApi, startTail } from "../../support/services.ts";
import { until } from "../../support/tools.ts";
import { grpcClient, openStream } from "../../support/v2.ts";

const chain = busyChain(1500);
const heights = ({ frames }) => frames.map((frame) => Number(frame.block.height));
const idsOf = (last, wanted = () => true) =>
  eventsWithIds(chain, 1, last)
    .filter(wanted)
    .map(({ id }) => id);

test("a stream goes from the past into the present, across a database restart and a jump", async () => {
  const database = await databaseWith(chain, [[1, 1200]]);
  const api = await startApi(database);
  const [blocks, own] = [
    await openStream(api, "blocks?from=1100"),
    await openStream(api, "events?from=1&account=User-1"),
  ];
  await until(() => blocks.lastId === "1200");
  await signalServer(database, "SIGINT");
  const writer = await openWriter(database, chain);
  for (const [first, last] of [
    [1201, 1201],
    [1202, 1204],
    [1205, 1450],
    [1451, 1452],
  ]) {
    await writer.write(blocksOf(chain, first, last));
    await until(() => blocks.lastId === `${last}`);
  }
  const expected = idsOf(1452, (event) => event.account === "user-1");
  await until(() => own.frames.length >= expected.length);
  expect(heights(blocks)).toEqual(blockNumbers({ first: 1100, last: 1452 }));
  expect(own.frames.map((frame) => frame.id)).toEqual(expected);
});

test("Last-Event-ID goes on in the middle of a block, on gRPC too, and a new stream is told where it starts", async () => {
  const database = await databaseWith(chain, [[1, 40]]);
  const api = await startApi(database);
  const ids = idsOf(40);
  const cut = eventsWithIds(chain, 1, 40).findIndex(({ block_seq }) => block_seq === 1);
  const resumed = await openStream(api, "events?from=1", { "last-event-id": ids[cut - 1] });
  await until(() => resumed.lastId === ids.at(-1));
  expect(resumed.frames.map((frame) => frame.id)).toEqual(ids.slice(cut));
  const overGrpc = [];
  for await (const { id } of grpcClient(api, SERVICES.AvailabilityService).streamEvents({
    lastEventId: ids[cut - 1],
  })) {
    if (overGrpc.push(id) === ids.length - cut) break;
  }
  expect(overGrpc).toEqual(ids.slice(cut));

  const fresh = await openStream(api, "blocks?last_event_id=");
  await until(() => fresh.lastId);
  fresh.close();
  await (await openWriter(database, chain)).write(blocksOf(chain, 41, 42));
  const again = await openStream(api, "blocks", { "last-event-id": fresh.lastId });
  await until(() => again.lastId === "42");
  expect(heights(again)).toEqual([41, 42]);
});

test("only irreversible blocks are sent", async () => {
  const [database, node] = [
    await createDatabase(),
    startNode(busyChain(30, { reversibleBlocks: 10, history: "chainbase" })),
  ];
  const tail = startTail(database, node, { INDEXER_TARGET_IRREVERSIBLE: "false" });
  await tail.reach(29);
  const stream = await openStream(await startApi(database), "blocks?from=19");
  await until(() => stream.lastId === "20");
  node.chain.fork(21);
  node.chain.head = 35;
  await tail.reach(34);
  await until(() => stream.lastId === "25");
  const ids = (events = []) => events.map((event) => `${event.account} ${event.amount ?? null}`);
  expect(stream.frames.map((frame) => ids(frame.block.events))).toEqual(
    blocksOf(node.chain, 19, 25).map((block) => ids(block.events)),
  );
});

test("streams are capped, a place is freed on leaving, and an error is a frame that ends the stream", async () => {
  const env = { WALLET_API_MAX_STREAMS: "3", WALLET_API_MAX_STREAMS_PER_CLIENT: "2", WALLET_API_TRUST_PROXY: "true" };
  const api = await startApi(await databaseWith(chain, [[10, 20]]), env);
  const open = (client, query = "") => openStream(api, `blocks${query}`, { "x-forwarded-for": `203.0.113.${client}` });
  expect((await open(1, "?from=9")).status).toBe(503);
  const streams = [];
  for (const client of [1, 1, 1, 2, 3]) streams.push(await open(client));
  expect(streams.map((stream) => stream.status)).toEqual([200, 200, 429, 200, 503]);
  streams[0].close();
  await until(async () => (await open(3)).status === 200);
  await api.stop();
  await until(() => streams[1].ended);
  expect(streams[1].frames).toEqual([
    { type: "error", error: { code: 503, status: "UNAVAILABLE", message: expect.stringContaining("stopping") } },
  ]);
});

test.each(["REST", "gRPC"])("a reader that stalls on %s is dropped", async (transport) => {
  const heavy = new SimulatedChain({ head: 1000, content: () => ({ virtual: Array(150).fill(curation("ann")) }) });
  const api = await startApi(await databaseWith(heavy), {
    WALLET_API_MAX_STREAMS: "1",
    WALLET_API_REQUEST_TIMEOUT_MS: "1000",
  });
  if (transport === "REST") {
    const socket = connect(Number(new URL(api.url).port), "127.0.0.1").pause();
    afterTest(() => socket.destroy());
    socket.write("GET /v2/availability/stream/blocks?from=1 HTTP/1.1\r\nhost: test\r\n\r\n");
    await until(() => socket.read(1));
  } else {
    await grpcClient(api, SERVICES.AvailabilityService).streamBlocks({ from: 1 })[Symbol.asyncIterator]().next();
  }
  expect((await openStream(api, "blocks")).status).toBe(503);
  await until(async () => (await openStream(api, "blocks")).status === 200);
});

test("on a standby a stream polls", async () => {
  const primary = await startPostgres();
  await primary.provision(PASSWORDS);
  const load = (last) =>
    runCommand(["backfill"], {
      ...PASSWORDS,
      DB_BIND_PORT: primary.port,
      BLURT_RPC_URL: startNode(chain).url,
      BACKFILL_END_BLOCK: last,
    });
  await load("10");
  const url = await startCommand(["api"], { ...PASSWORDS, DB_BIND_PORT: (await startStandby(primary)).port }).apiUrl();
  const stream = await openStream({ url }, "blocks?from=10");
  await until(() => stream.lastId === "10");
  await load("13");
  await until(() => stream.lastId === "13");
  expect(heights(stream)).toEqual([10, 11, 12, 13]);
}, 120_000);

test("a quiet stream sends a heartbeat well within the server's idle timeout", async () => {
  const api = await startApi(await databaseWith(busyChain(3)));
  const timers = spyOn(globalThis, "setInterval");
  afterTest(() => timers.mockRestore());
  const response = await fetch(`${api.url}/v2/availability/stream/blocks`);
  const body = response.body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await body.read()).value).toStartWith(": open");
  for (const [tick, ms] of timers.mock.calls) if (ms <= (IDLE_SECONDS * 1000) / 2) tick();
  expect((await body.read()).value).toBe(": idle\n\n");
  await body.cancel();
});

async function catchUp(api, request, lastBlock) {
  const [ids, steps] = [[], []];
  for await (const message of grpcClient(api, SERVICES.AvailabilityService).streamAccounts(request)) {
    if (message.event) ids.push(message.id);
    else if (steps.push(message.completeBlock) && message.completeBlock === lastBlock) break;
  }
  return { ids, steps };
}

test("several accounts catch up exactly, over quiet, busy and oversized blocks, from any place", async () => {
  const counts = (block) => (block === 300 ? 4500 : block > 500 && block < 540 ? 200 : Number(block % 97 === 0));
  const names = ["ann", "ben", "cat"];
  const uneven = new SimulatedChain({
    head: 900,
    content: (block) => ({ virtual: Array.from({ length: counts(block) }, (_, index) => curation(names[index % 3])) }),
  });
  const api = await startApi(await databaseWith(uneven));
  const expected = eventsWithIds(uneven).flatMap(({ account, id }) => (account === "cat" ? [] : id));
  const crowd = Array.from({ length: 998 }, (_, index) => `customer-${100 + index}`);
  for (const others of [[], crowd])
    for (const skipped of [0, 2, 1500, 3500, expected.length - 1]) {
      const request = { accounts: ["ann", "ben", ...others], from: 1, lastEventId: expected[skipped - 1] };
      const { ids, steps } = await catchUp(api, request, 900);
      expect(ids).toEqual(expected.slice(skipped));
      expect(steps).toEqual([...new Set(steps)].sort((a, b) => a - b));
    }
});

test("accounts with few events catch up in one step, however many blocks lie between", async () => {
  const api = await startApi(await databaseWith(chain));
  const accounts = ["user-10", "user-11"];
  expect(await catchUp(api, { accounts, opTypes: "transfer", from: 1 }, 1500)).toEqual({
    ids: idsOf(1500, (event) => accounts.includes(event.account) && event.op_type === "transfer"),
    steps: [1500],
  });
});
