import { expect, test } from "bun:test";
import { connect, createServer } from "node:net";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { seededRandom } from "../../src/simulator/random.ts";
import {
  blocksOf,
  busyChain,
  chainWith,
  databaseWith,
  openWriter,
  recordedChain,
  startNode,
  transfer,
} from "../support/chains.ts";
import { afterTest } from "../support/cleanup.ts";
import { historyNode, recordedNode } from "../support/histories.ts";
import { ALL_TYPES, RECORDED_ACCOUNTS } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";
import { freePort, rejection, until } from "../support/tools.ts";

const ALICE = { account: "alice", op_types: ALL_TYPES };
const ANY_LAG = { maxLagSeconds: 1e12 };
const ids = (events) => events.map(({ id }) => id);
const reply = (status) => `HTTP/1.1 ${status} Refused\r\nconnection: close\r\ncontent-length: 4\r\n\r\nOops`;

/** `plan` says of each connection: a `status` to refuse it with, or after how many `bytes` to cut it or go `silent`. */
async function startProxy(url, plan) {
  const proxy = { upstream: url, url: "", sockets: new Set() };
  const server = createServer((socket) => {
    let { status, bytes = Number.POSITIVE_INFINITY, silent } = plan() ?? {};
    proxy.sockets.add(socket.on("error", () => {}).on("close", () => proxy.sockets.delete(socket)));
    if (status) return socket.once("data", () => socket.end(reply(status)));
    const upstream = connect(Number(new URL(proxy.upstream).port), "127.0.0.1");
    socket.on("close", () => upstream.destroy()).on("data", (data) => upstream.write(data));
    upstream.on("error", () => socket.end(reply(502))).on("end", () => socket.end());
    upstream.on("data", (data) => {
      if (bytes > 0) socket.write(data.subarray(0, Math.min(bytes, data.length)));
      bytes -= data.length;
      if (bytes <= 0 && !silent) socket.end();
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  afterTest(() => {
    for (const socket of proxy.sockets) socket.destroy();
    server.close();
  });
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}` });
}

/** Subscribes in the background. `log` has the events and the reports of progress, in their order. */
function watch(client, params, options = {}) {
  const stop = new AbortController();
  const [events, errors, log] = [[], [], []];
  const settings = {
    retryMs: 5,
    signal: stop.signal,
    onError: ({ message }) => errors.push(message),
    onProgress: (block) => log.push(block),
    ...options,
  };
  const ended = (async () => {
    for await (const event of client.subscribe(params, settings)) log.push(event) && events.push(event);
  })();
  afterTest(() => stop.abort());
  const reach = (block) => Promise.race([ended, until(() => log.includes(block))]).then(() => events);
  return { events, errors, log, ended, reach, stop: () => stop.abort() };
}

async function historyOf(client, { accounts, ...filters }) {
  const lists = accounts.map((account) => Array.fromAsync(client.history({ account, ...filters })));
  return (await Promise.all(lists)).flat().sort((a, b) => a.block_num - b.block_num || a.block_seq - b.block_seq);
}

test("1,000 accounts get history's events once each, through 502s, cuts, silence and a restart", async () => {
  const chain = await recordedChain();
  const database = await databaseWith(chain, [[1, 60]]);
  const [first, random] = [await startApi(database), seededRandom(1)];
  const opening = [{ status: 502 }, { bytes: 2000, silent: true }, { bytes: 0, silent: true }, { status: 429 }];
  const proxy = await startProxy(
    first.url,
    () => opening.shift() ?? (random() < 0.2 ? { status: 502 } : { bytes: Math.floor(random() * 9000) }),
  );
  const others = Array.from({ length: 1000 - RECORDED_ACCOUNTS.length }, (_, index) => `customer-${100 + index}`);
  const seen = watch(
    new WalletHistoryClient({ indexerUrl: proxy.url }),
    { accounts: [...RECORDED_ACCOUNTS, ...others], op_types: ALL_TYPES },
    { fromBlock: 1, silenceMs: 1000 },
  );
  await seen.reach(60);
  await first.stop();
  await (await openWriter(database, chain)).write(blocksOf(chain, 61, 321));
  proxy.upstream = (await startApi(database)).url;
  const direct = new WalletHistoryClient({ indexerUrl: proxy.upstream });
  expect(await seen.reach(321)).toEqual(await historyOf(direct, { accounts: RECORDED_ACCOUNTS, op_types: ALL_TYPES }));
  expect(seen.errors).toContainValues([
    "no usable reply (HTTP 502)",
    "the stream was silent for 1000 ms",
    "the stream was cut",
  ]);
  let reported = 0;
  for (const entry of seen.log) {
    expect(entry.block_num ?? entry).toBeGreaterThan(reported);
    if (!entry.id) reported = entry;
  }
  seen.stop();
  await seen.ended;
  await until(() => proxy.sockets.size === 0, 5000);
});

test("it goes on after any id, even a twin's, or after a block; and filters as history does", async () => {
  const twin = transfer("bob", "alice", "1.000", "é\n\ndata: x");
  const chain = chainWith(9, {
    2: { transactions: [[twin, twin, transfer("alice", "bob", "2.000", "b"), twin]] },
    5: { transactions: [[transfer("dave", "alice", "4.000", "b")]] },
  });
  const client = new WalletHistoryClient({ indexerUrl: (await startApi(await databaseWith(chain))).url });
  const accounts = ["alice", "bob"];
  const expected = await historyOf(client, { accounts });
  expect(new Set(ids(expected)).size).toBe(9);
  for (const [index, { id }] of expected.entries()) {
    const seen = watch(client, { accounts }, { after: id, fromBlock: 1 });
    expect(await seen.reach(9)).toEqual(expected.slice(index + 1));
    seen.stop();
  }
  for (const after of [2, "2"])
    expect(await watch(client, { accounts }, { after }).reach(9)).toEqual(expected.slice(-1));
  for (const filter of [{ direction: "in" }, { memo: "b" }, { counterparty: "dave" }])
    expect(await watch(client, { accounts, ...filter }, { fromBlock: 1 }).reach(9)).toEqual(
      await historyOf(client, { accounts, ...filter }),
    );
});

test("with no start it begins at the next block, and misses nothing if it is cut before any event", async () => {
  const chain = busyChain(40);
  const database = await databaseWith(chain, [[1, 20]]);
  const api = await startApi(database);
  let status = 0;
  const proxy = await startProxy(api.url, () => ({ status }));
  const seen = watch(new WalletHistoryClient({ indexerUrl: proxy.url }), { account: "user-1" });
  await seen.reach(20);
  status = 404;
  for (const socket of proxy.sockets) socket.destroy();
  await (await openWriter(database, chain)).write(blocksOf(chain, 21, 40));
  await until(() => seen.errors.some((message) => message.includes("HTTP 404")));
  status = 0;
  const whole = await historyOf(new WalletHistoryClient({ indexerUrl: api.url }), { accounts: ["user-1"] });
  expect(await seen.reach(40)).toEqual(whole.filter(({ block_num }) => block_num > 20));
  expect(seen.events.length).toBeGreaterThan(0);
});

test("a node alone is polled, through 502s", async () => {
  const node = await recordedNode();
  const expected = await historyOf(new WalletHistoryClient({ nodeUrl: node.url }), { ...ALICE, accounts: ["alice"] });
  let refusals = 0;
  const fetch = (url, init) => (refusals-- > 0 ? new Response("Oops", { status: 502 }) : globalThis.fetch(url, init));
  const client = new WalletHistoryClient({ nodeUrl: node.url, fetch });
  node.chain.reversibleBlocks = 321 - 60;
  const seen = watch(client, ALICE, { fromBlock: 1 });
  await seen.reach(60);
  [refusals, node.chain.reversibleBlocks] = [2, 0];
  expect(await seen.reach(321)).toEqual(expected);
  await until(() => seen.errors.length === 2);
  const inBlock = expected.findIndex((event, index) => event.block_num === expected[index + 1]?.block_num);
  expect(await watch(client, ALICE, { after: expected[inBlock].id }).reach(321)).toEqual(expected.slice(inBlock + 1));
});

test("for one account the node stands in while the indexer is down or stalled, and the stream takes over again", async () => {
  const [chain, node] = [await recordedChain(), await recordedNode()];
  const expected = await historyOf(new WalletHistoryClient({ nodeUrl: node.url }), { ...ALICE, accounts: ["alice"] });
  const port = freePort();
  const client = new WalletHistoryClient({ indexerUrl: `http://127.0.0.1:${port}`, nodeUrl: node.url, ...ANY_LAG });
  node.chain.reversibleBlocks = 321 - 30;
  const seen = watch(client, ALICE, { fromBlock: 1, silenceMs: 500 });
  await seen.reach(30);
  await startApi(await databaseWith(chain, [[1, 60]]), { API_BIND_PORT: String(port) });
  await seen.reach(60);
  node.chain.reversibleBlocks = 0;
  expect(ids(await seen.reach(321))).toEqual(ids(expected));
  const sourceOf = ({ block_num }) => (block_num > 30 && block_num <= 60 ? "indexer" : "node");
  expect(seen.events.map(({ source }) => source)).toEqual(expected.map(sourceOf));
  expect(new Set(expected.map(sourceOf)).size).toBe(2);
});

test("what cannot succeed throws, and so does the caller's own failure", async () => {
  const chain = busyChain(9);
  const [api, node] = [await startApi(await databaseWith(chain)), startNode(chain)];
  const client = new WalletHistoryClient({ indexerUrl: api.url });
  for (const [params, options, message] of [
    [{}, {}, "invalid account"],
    [{ accounts: [] }, {}, "1 to 1000"],
    [{ accounts: Array(1001).fill("alice") }, {}, "1 to 1000"],
    [{ accounts: "alice" }, {}, "a list"],
    [{ accounts: ["alice", "?"] }, {}, "accounts[1]"],
    [{ ...ALICE, accounts: ["bob"] }, {}, "either"],
    [{ ...ALICE, from: "2020-01-01" }, {}, '"from"'],
    [ALICE, { after: "x" }, "invalid after"],
    [ALICE, { after: `5-${"0".repeat(32)}-0` }, "with that id; if a repair"],
    [ALICE, { fromBlock: Number.NaN }, "invalid fromBlock"],
  ])
    expect(await rejection(watch(client, params, options).ended)).toMatchObject({
      code: -32602,
      message: expect.stringContaining(message),
    });
  const failureOf = async (urls, params, options = {}) =>
    (await rejection(watch(new WalletHistoryClient(urls), params, options).ended)).message;
  expect(await failureOf({ nodeUrl: node.url }, { accounts: ["alice", "bob"] })).toContain("need an indexerUrl");
  for (const indexerUrl of [node.url, (await startProxy(api.url, () => ({ status: 401 }))).url])
    expect(await failureOf({ indexerUrl }, ALICE)).toContain("gives no stream");
  const onProgress = () => Promise.reject(new Error("the disk is full"));
  expect(await failureOf({ indexerUrl: api.url }, ALICE, { onProgress })).toBe("the disk is full");
});

test("it goes on after a stream's block-seq, which only an indexer can find", async () => {
  const twin = transfer("bob", "alice");
  const chain = chainWith(9, { 2: { transactions: [[twin, twin, twin]] }, 5: { transactions: [[twin]] } });
  const [api, nodeUrl] = [await startApi(await databaseWith(chain)), historyNode(chain).url];
  const expected = await historyOf(new WalletHistoryClient({ indexerUrl: api.url }), { accounts: ["alice"] });
  for (const [index, { block_num, block_seq }] of expected.entries()) {
    const refusals = [{ status: 502 }, { status: 502 }];
    const proxy = await startProxy(api.url, () => refusals.shift());
    const client = new WalletHistoryClient({ indexerUrl: proxy.url, nodeUrl });
    const seen = watch(client, { account: "alice" }, { after: `${block_num}-${block_seq}` });
    expect(ids(await seen.reach(9))).toEqual(ids(expected.slice(index + 1)));
    seen.stop();
  }
  const { ended } = watch(new WalletHistoryClient({ nodeUrl }), ALICE, { after: "2-1" });
  expect((await rejection(ended)).message).toContain("needs an indexerUrl");
});

/** A client whose requests for a stream are answered by `answer`, if it gives a reply. */
const clientWith = (urls, answer) =>
  new WalletHistoryClient({
    ...urls,
    ...ANY_LAG,
    fetch: async (url, init) => (url.includes("/stream/") && answer(JSON.parse(init.body))) || fetch(url, init),
  });
const refusal = (code, status, message) => Response.json({ error: { code, status, message } }, { status: code });

test("a start far beyond the head throws, and names the head", async () => {
  const chain = busyChain(75);
  const [indexerUrl, nodeUrl] = [(await startApi(await databaseWith(chain))).url, startNode(chain).url];
  const beyond = "block 5000000 is beyond the chain's head, block 75";
  const refused = () => refusal(400, "INVALID_ARGUMENT", `invalid last_event_id: ${beyond}`);
  const behind = () => refusal(503, "UNAVAILABLE", "history incomplete: it ends at block 75");
  for (const [urls, answer, start, field] of [
    [{ indexerUrl }, refused, { after: 5e6 }, "last_event_id"],
    [{ indexerUrl, nodeUrl }, refused, { after: 5e6 }, "last_event_id"],
    [{ indexerUrl, nodeUrl }, behind, { after: 5e6 }, "after"],
    [{ nodeUrl }, refused, { after: `5000000-${"0".repeat(32)}-0` }, "after"],
    [{ nodeUrl }, refused, { fromBlock: 5e6 }, "fromBlock"],
  ])
    expect(await rejection(watch(clientWith(urls, answer), ALICE, start).ended)).toMatchObject({
      code: -32602,
      message: `invalid ${field}: ${beyond}`,
    });
  const waiting = watch(clientWith({ indexerUrl }, behind), ALICE, { after: 5e6 });
  await until(() => waiting.errors.length > 1);
  expect(waiting.errors[1]).toEndWith("ends at block 75");
});

test("a start a little beyond a node's irreversible block is waited for", async () => {
  const node = startNode(busyChain(75, { reversibleBlocks: 30 }));
  let requests = 0;
  node.misbehaviour = () => void requests++;
  const seen = watch(new WalletHistoryClient({ nodeUrl: node.url }), ALICE, { after: 70 });
  await until(() => requests > 6);
  node.chain.reversibleBlocks = 0;
  await seen.reach(75);
  expect([seen.log.filter((entry) => !entry.id), seen.errors]).toEqual([[75], []]);
});

test("when the server no longer knows the event that was read last, its block is read again", async () => {
  const chain = chainWith(9, { 2: { transactions: [[transfer("bob", "alice")]] } });
  const indexerUrl = (await startApi(await databaseWith(chain))).url;
  const event = { account: "alice", role: "receiver", opType: "transfer", blockNum: 2, timestamp: "", amount: "9.000" };
  const cut = `data: ${JSON.stringify({ id: "gone", event })}\n\n`;
  const replies = [
    new Response(cut, { headers: { "content-type": "text/event-stream" } }),
    refusal(400, "INVALID_ARGUMENT", "invalid last_event_id: no event has it"),
  ];
  const seen = watch(
    clientWith({ indexerUrl }, () => replies.shift()),
    ALICE,
    { after: 1 },
  );
  expect((await seen.reach(9)).map(({ amount }) => amount)).toEqual(["1.000"]);
  expect(seen.errors).toEqual(["the stream ended", "invalid last_event_id: no event has it"]);
});

test("the id of an event whose type is not watched is a place too", async () => {
  const api = await startApi(await databaseWith(await recordedChain()));
  const all = (await api.history({ ...ALICE, limit: 200 })).toReversed();
  const at = all.findIndex(({ op_type }) => op_type !== "transfer");
  const later = all.slice(at + 1).filter(({ op_type }) => op_type === "transfer");
  const client = new WalletHistoryClient({ indexerUrl: api.url, ...ANY_LAG });
  const seen = watch(client, { account: "alice", op_types: ["transfer"] }, { after: all[at].id });
  await until(() => seen.log.includes(321));
  expect([later.length > 1, ids(seen.events)]).toEqual([true, ids(later)]);
});
