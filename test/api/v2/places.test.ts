// Ids, and the places from which a history or a stream goes on.
import { expect, test } from "bun:test";
import { OP_TYPES } from "../../../src/events/operations.ts";
import { SERVICES } from "../../../src/generated/v2/services.ts";
import {
  blocksOf,
  chainWith,
  curation,
  databaseWith,
  eventsWithIds,
  openWriter,
  startNode,
  transfer,
} from "../../support/chains.ts";
import { spawnProcess } from "../../support/commands.ts";
import { startApi } from "../../support/services.ts";
import { until } from "../../support/tools.ts";
import { grpcClient, openStream, rest } from "../../support/v2.ts";

const PYTHON = "/usr/bin/python3";
const hasRequests = Bun.which(PYTHON) && Bun.spawnSync([PYTHON, "-c", "import requests"]).success;

const paid = transfer("bob", "ann");
const withdrawal = (request_id) => [
  "transfer_from_savings",
  { from: "ann", to: "ann", request_id, amount: "1.000 BLURT", memo: "r" },
];
const filled = (request_id, memo) => [
  "fill_transfer_from_savings",
  { from: "ann", to: "ann", request_id, amount: "1.000 BLURT", memo },
];
// Identical events, and those that differ in one field alone.
const chain = chainWith(4, {
  2: {
    transactions: [
      [paid, paid, transfer("bob", "ann", "1.000", "x"), paid],
      [paid],
      [withdrawal(1), withdrawal(2), withdrawal(1)],
    ],
    virtual: [
      curation("ann"),
      curation("bob"),
      curation("ann", "0.000002"),
      curation("ann"),
      filled(1, "a"),
      filled(2, "a"),
      filled(1, "b"),
    ],
  },
  3: { virtual: [curation("ann"), curation("ann")] },
});
const events = eventsWithIds(chain);
const own = events.filter(({ account }) => account === "ann").map(({ id }) => id);
const idsIn = (items) => items.map(({ id }) => id);

async function streamed(api, query, count, headers = {}) {
  const stream = await openStream(api, query, headers);
  await until(() => stream.frames.length >= count);
  stream.close();
  expect(idsIn(stream.frames)).toEqual(stream.frames.map(({ event }) => event.id));
  return idsIn(stream.frames);
}

test("an event has one id in every history, block and stream, whatever the size of a page", async () => {
  const api = await startApi(await databaseWith(chain));
  const request = { account: "ann", opTypes: OP_TYPES.join() };
  expect(new Set(own).size).toBe(own.length);
  for (const limit of [1, 2, 3, 200])
    expect(idsIn(await api.history({ account: "ann", op_types: OP_TYPES, limit }))).toEqual(own.toReversed());
  for (const { items } of [
    await rest(api, `wallet/history?${new URLSearchParams(request)}`),
    await grpcClient(api, SERVICES.WalletService).getHistory(request),
  ])
    expect(idsIn(items)).toEqual(own.toReversed());
  expect(idsIn((await rest(api, "availability/block?height=2&from_seq=3")).events)).toEqual(idsIn(events.slice(3, -2)));
  expect(idsIn((await rest(api, "availability/transaction?height=2&index=0")).events)).toEqual(
    idsIn(events.slice(0, 8)),
  );
  expect(await streamed(api, "events?from=1", events.length)).toEqual(idsIn(events));
});

test("each id is a place to go on from, in either direction, and so is one that release 0.2.0 gave", async () => {
  const api = await startApi(await databaseWith(chain));
  for (const [place, id] of own.entries()) {
    const older = await api.call("get_wallet_history", { account: "ann", op_types: OP_TYPES, cursor: id });
    expect(idsIn(older.items)).toEqual(own.slice(0, place).reverse());
    const { block_num, block_seq } = events.find((event) => event.id === id);
    const later = own.slice(place + 1);
    for (const last of later.length > 0 ? [id, `${block_num}-${block_seq}`] : [])
      expect(await streamed(api, "events?account=ann", later.length, { "last-event-id": last })).toEqual(later);
  }
  const unknown = own[0].replace(/\d+$/, "9");
  expect((await rest(api, `availability/stream/events?last_event_id=${unknown}`)).error.message).toBe(
    "invalid last_event_id: block 2 has no event with that id; if a repair has changed it, compare that block with what you have handled, and go on from 2",
  );
  expect((await api.reply("get_wallet_history", { account: "bob", cursor: own[0] })).error.message).toBe(
    "invalid cursor: block 2 has no event of bob with that id",
  );
});

test("a place beyond the chain's head is refused, and the message names the head", async () => {
  const short = chainWith(75, {});
  const database = await databaseWith(short, [[1, 40]]);
  const [api, alone] = [await startApi(database, { BLURT_RPC_URL: startNode(short).url }), await startApi(database)];
  await until(async () => (await api.call("get_status")).head_block);
  const refusalOf = async (asked, query) => {
    const { status, error } = await rest(asked, `availability/stream/events?${query}`);
    return [status, error.message];
  };
  for (const [field, place] of [
    ["last_event_id", "5000000"],
    ["last_event_id", own[0].replace(/^2/, "5000000")],
    ["from", "5000000"],
  ])
    expect(await refusalOf(api, `${field}=${place}`)).toEqual([
      400,
      `invalid ${field}: block 5000000 is beyond the chain's head, block 75`,
    ]);
  // These may only be ahead of a server that lags.
  for (const [asked, block] of [
    [api, 500],
    [alone, 5_000_000],
  ])
    expect(await refusalOf(asked, `last_event_id=${block}`)).toEqual([
      503,
      expect.stringMatching(/^history incomplete.*ends at block 40$/),
    ]);
  for (const query of ["last_event_id=75", "from=500"])
    expect((await openStream(api, `events?${query}`)).status).toBe(200);
});

test("after a repair, a new stream gives what history gives, though another has stayed open", async () => {
  const sent = (amount) => chainWith(5, { 4: { transactions: [[transfer("bob", "ann", amount)]] } });
  const database = await databaseWith(sent("9000.000"), [[1, 3]]);
  const [api, writer] = [await startApi(database), await openWriter(database, chain)];
  const open = await openStream(api, "blocks?from=3");
  await until(() => open.lastId === "3");
  await writer.write(blocksOf(sent("9000.000"), 4));
  await until(() => open.lastId === "5");
  await writer.replace(blocksOf(sent("1.000"), 4, 4));
  const fresh = await openStream(api, "events?account=ann&from=4");
  await until(() => fresh.frames.length);
  expect(fresh.frames[0].event.amount).toBe("1.000");
});

test("many streams that come back at once take no wallet's place, and each gets all of its own", async () => {
  const deposits = chainWith(100, Array(101).fill({ transactions: [[paid, paid, paid]] }));
  const api = await startApi(await databaseWith(deposits), {
    WALLET_API_MAX_INFLIGHT: "4",
    WALLET_API_MAX_STREAMS_PER_CLIENT: "0",
  });
  const expected = idsIn(eventsWithIds(deposits).filter(({ account }) => account === "ann"));
  let isDone = false;
  const all = Promise.all(
    Array.from({ length: 40 }, () => streamed(api, "events?account=ann&from=1", expected.length)),
  ).finally(() => {
    isDone = true;
  });
  while (!isDone) await api.call("get_wallet_history", { account: "bob", limit: 1 });
  for (const ids of await all) expect(ids).toEqual(expected);
});

test.skipIf(!hasRequests)("Python's requests reads every memo of a stream exactly, line by line", async () => {
  const memos = ["café ☕", "a\u2028b\u2029c\u0085d", "\v\f\x1c\r\n"];
  const api = await startApi(
    await databaseWith(
      chainWith(2, { 2: { transactions: [memos.map((memo) => transfer("bob", "ann", "1.000", memo))] } }),
    ),
  );
  const program = `
import json, sys, requests
reply = requests.post(sys.argv[1], json={"accounts": ["ann"], "from": 1}, stream=True)
for line in reply.iter_lines(decode_unicode=True):
    message = json.loads(line[6:]) if line.startswith("data: ") else {}
    if "completeBlock" in message: break
    if message: print(json.dumps(message["event"]["memo"]))`;
  const { stdout } = await spawnProcess(
    [PYTHON, "-c", program, `${api.url}/v2/availability/stream/accounts`],
    {},
  ).finished();
  expect(Bun.JSONL.parse(stdout)).toEqual(memos);
});
