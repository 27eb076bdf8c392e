import { expect, test } from "bun:test";
import { stuckBody } from "../../src/simulator/faults.ts";
import { busyChain, databaseWith, recordedChain, startNode } from "../support/chains.ts";
import { proxyDatabase } from "../support/database-proxy.ts";
import { ALL_TYPES, totalsOf } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";
import { until } from "../support/tools.ts";

const recordedApi = async (env = {}) => startApi(await databaseWith(await recordedChain()), env);
const STATUS = "wallet_history.get_status";

test("two identical transfers in one transaction are two events of the documented shape", async () => {
  const api = await recordedApi();
  const twins = (await api.history({ account: "bob" })).filter((event) => event.block_num === 53);
  const [applied] = (await recordedChain()).replies(53).operations;
  const twin = {
    account: "bob",
    role: "receiver",
    op_type: "transfer",
    block_num: 53,
    trx_id: applied.trx_id,
    virtual_op: 0,
    timestamp: `${applied.timestamp}Z`,
    amount: applied.op[1].amount.split(" ")[0],
    symbol: "BLURT",
    vesting_amount: null,
    vesting_symbol: null,
    counterparty: "alice",
    memo: applied.op[1].memo,
    author: null,
    permlink: null,
    request_id: null,
  };
  const stem = "53-fd518605e85944fbbcf665b87ad7301e";
  expect(twins).toEqual([
    { ...twin, block_seq: 3, op_in_trx: 1, id: `${stem}-0` },
    { ...twin, block_seq: 1, op_in_trx: 0, id: `${stem}-1` },
  ]);
});

test("the reward methods are history of one type, and limits default and clamp", async () => {
  const api = await recordedApi({ WALLET_API_DEFAULT_LIMIT: "3", WALLET_API_MAX_LIMIT: "5" });
  const all = await api.history({ account: "alice" });
  for (const type of ["author_reward", "curation_reward"]) {
    const rewards = await api.history({ account: "alice" }, `get_${type}s`);
    expect(rewards).not.toBeEmpty();
    expect(rewards).toEqual(all.filter((event) => event.op_type === type));
  }
  expect((await api.call("get_wallet_history", { account: "alice" })).items).toHaveLength(3);
  expect((await api.call("get_wallet_history", { account: "alice", limit: 1e12 })).items).toHaveLength(5);
});

test("an account without events has an empty page and zero totals", async () => {
  const api = await recordedApi();
  const shared = { account: "nobody", indexer: { first_block: 1, indexed_block: 321 } };
  expect(await api.call("get_wallet_history", { account: " @NoBody" })).toEqual({
    ...shared,
    items: [],
    next_cursor: null,
  });
  expect(await api.call("get_reward_totals", { account: "nobody" })).toEqual({ ...shared, totals: totalsOf([]) });
});

test("params come as an object, in a list, or through call; null and [] mean absent", async () => {
  const api = await recordedApi();
  const params = { account: "alice", from: null, to: null, limit: null, cursor: null, op_types: [] };
  const page = await api.call("get_wallet_history", { account: "alice" });
  expect(await api.call("get_wallet_history", [params])).toEqual(page);
  for (const inner of [params, [params]]) {
    const call = { jsonrpc: "2.0", id: 0, method: "call", params: ["wallet_history", "get_wallet_history", inner] };
    expect(await (await api.post(call)).json()).toEqual({ jsonrpc: "2.0", id: 0, result: page });
  }
  for (const none of [undefined, [], {}]) expect((await api.call("get_status", none)).complete).toBe(true);
});

test("bad params are -32602 and name the field", async () => {
  const api = await recordedApi();
  const { next_cursor } = await api.call("get_wallet_history", { account: "bob", limit: 1 });
  const cases = [
    ["account", { account: undefined }],
    ["account", { account: "a'; --" }],
    ["account", { account: 5 }],
    ["from", { from: "2026-02-30" }],
    ["to", { to: "soon" }],
    ["from", { from: "2026-05-02", to: "2026-05-01" }],
    ["range", { from: "2020-01-01", to: "2021-01-02" }],
    ["limit", { limit: 0 }],
    ["limit", { limit: 1.5 }],
    ["limit", { limit: "5" }],
    ["cursor", { cursor: "abc" }],
    ["cursor", { cursor: next_cursor }],
    ["op_types", { op_types: ["vote"] }],
    ["op_types", { op_types: "transfer" }],
    ["op_types", { op_types: [...ALL_TYPES, ...ALL_TYPES] }],
    ["acount", { acount: "alice" }],
  ];
  for (const [field, params] of cases) {
    const { error } = await api.reply("get_wallet_history", { account: "alice", ...params });
    expect(error).toEqual({ code: -32602, message: expect.stringContaining(field) });
  }
});

test("errors are HTTP 200 and echo the id; an oversized body is 413", async () => {
  const api = await recordedApi();
  const cases = [
    ["{", null, -32700],
    ["", null, -32700],
    [[{ jsonrpc: "2.0", id: 1, method: STATUS }], null, -32600],
    [{ jsonrpc: "2.0", id: "x" }, "x", -32600],
    [{ jsonrpc: "2.0", id: 0, method: "wallet_history.nothing" }, 0, -32601],
    [{ jsonrpc: "2.0", id: 0, method: STATUS, params: [1, 2] }, 0, -32602],
    [{ jsonrpc: "2.0", id: 1, method: STATUS, padding: "x".repeat(100_000) }, null, -32600, 413],
  ];
  for (const [body, id, code, status = 200] of cases) {
    const response = await api.post(body);
    expect([response.status, await response.json()]).toMatchObject([status, { jsonrpc: "2.0", id, error: { code } }]);
  }
  expect((await (await fetch(api.url)).json()).error.code).toBe(-32600);
  expect(await (await fetch(`${api.url}/health`)).json()).toEqual({ ok: true });
});

test("status gives the node's head, and answers without it while the node hangs", async () => {
  const chain = busyChain(30);
  const [database, node] = [await databaseWith(chain, [[1, 22]]), startNode(chain)];
  const api = await startApi(database, { BLURT_RPC_URL: node.url });
  const status = await until(async () => {
    const answer = await api.call("get_status");
    return answer.head_block && answer;
  });
  expect(status).toMatchObject({ indexed_time: "2020-07-04T00:01:06Z", head_block: 30, lag_blocks: 8 });
  expect(status.lag_seconds).toBeCloseTo((Date.now() - Date.parse(status.indexed_time)) / 1000, -2);
  node.misbehaviour = stuckBody;
  // The node's deadline is longer than this test may take.
  const cutOff = await startApi(database, { BLURT_RPC_URL: node.url, BLURT_RPC_TIMEOUT_MS: "600000" });
  expect(Object.keys(await cutOff.call("get_status"))).not.toContainAnyValues(["head_block", "lag_blocks"]);
});

test("a query past the statement timeout, or a database that is down, is a generic error that passes", async () => {
  const database = await proxyDatabase(await databaseWith(busyChain(10)));
  const api = await startApi(database, { WALLET_API_STATEMENT_TIMEOUT_MS: "300" });
  const ask = () => api.reply("get_wallet_history", { account: "user-1" });
  const internal = { jsonrpc: "2.0", id: 1, error: { code: -32603, message: "internal error" } };
  await database.sql.begin(async (sql) => {
    await sql`lock wallet_operation_events`;
    expect(await ask()).toEqual(internal);
  });
  expect(api.logged(/statement timeout/)).toHaveLength(1);
  database.setDown(true);
  expect(await ask()).toEqual(internal);
  database.setDown(false);
  await until(async () => (await ask()).result);
});
