import { expect, test } from "bun:test";
import { clientOf } from "../../src/api/limits/client-address.ts";
import { busyChain, databaseWith } from "../support/chains.ts";
import { afterTest } from "../support/cleanup.ts";
import { runCommand } from "../support/commands.ts";
import { startApi } from "../support/services.ts";
import { until } from "../support/tools.ts";

const ONE_EACH = { WALLET_API_RATE_RPS: "0.01", WALLET_API_RATE_BURST: "1" };
const apiWith = async (env) => startApi(await databaseWith(busyChain(20)), env);

/** Makes every page query wait. */
async function lockEvents(database) {
  const sql = await database.sql.reserve();
  await sql`begin`;
  await sql`lock wallet_operation_events`;
  afterTest(() => sql.release());
  const waiting = async () =>
    (await database.sql`select from pg_stat_activity where datname = ${database.name} and wait_event_type = 'Lock'`)
      .length;
  return { waiting, unlock: () => sql`rollback` };
}

test.each([
  ["10.0.0.1", "1.1.1.1", 0, "10.0.0.1"],
  ["10.0.0.1", "6.6.6.6, 1.1.1.1", 1, "1.1.1.1"],
  ["10.0.0.1", "6.6.6.6,1.1.1.1:4000 , 10.0.0.2", 2, "1.1.1.1"],
  ["10.0.0.1", "1.1.1.1", 2, "10.0.0.1"],
  ["10.0.0.1", "nonsense", 1, "10.0.0.1"],
  ["::ffff:10.0.0.1", null, 1, "10.0.0.1"],
  ["2001:db8:0:1:a:b:c:d", null, 0, clientOf("2001:DB8:0:1::1", null, 0)],
  ["10.0.0.1", "[2001:db8:0:1::9]:443", 1, clientOf("2001:db8:0:1::1", null, 0)],
])("peer %s with X-Forwarded-For %p and %d hops is %s", (peer, header, hops, client) => {
  expect(clientOf(peer, header, hops)).toBe(client);
  expect(clientOf("2001:db8:0:2::1", null, 0)).not.toBe(client);
});

test("a client gets its burst, then the contract's error with its id, then its rate; health is never limited", async () => {
  const api = await apiWith({ WALLET_API_RATE_RPS: "0.5", WALLET_API_RATE_BURST: "5" });
  const responses = await Promise.all(
    Array.from({ length: 9 }, () => api.post({ jsonrpc: "2.0", id: 0, method: "wallet_history.get_status" })),
  );
  const refused = (await Promise.all(responses.map((response) => response.json()))).filter((reply) => reply.error);
  expect(responses.every((response) => response.status === 200)).toBe(true);
  expect(refused).toEqual(
    Array(4).fill({ jsonrpc: "2.0", id: 0, error: { code: -32600, message: "rate limit exceeded" } }),
  );
  expect(await (await fetch(`${api.url}/health`)).json()).toEqual({ ok: true });
  await until(async () => (await api.reply("get_status")).result);
});

test.each([
  [{}, false],
  [{ WALLET_API_TRUST_PROXY: "true" }, true],
  [{ WALLET_API_TRUSTED_PROXY_HOPS: "1" }, true],
  [{ WALLET_API_TRUSTED_PROXY_HOPS: "1", WALLET_API_TRUST_PROXY: "false" }, false],
])("with %j, X-Forwarded-For is trusted: %p", async (env, trusted) => {
  const api = await apiWith({ ...ONE_EACH, ...env });
  await api.reply("get_status", {}, { "x-forwarded-for": "203.0.113.1" });
  expect("result" in (await api.reply("get_status", {}, { "x-forwarded-for": "203.0.113.2" }))).toBe(trusted);
});

test("past the in-flight cap it is busy, and then normal again", async () => {
  const database = await databaseWith(busyChain(20));
  const api = await startApi(database, { WALLET_API_MAX_INFLIGHT: "2" });
  const { waiting, unlock } = await lockEvents(database);
  const held = [1, 2].map(() => api.call("get_wallet_history", { account: "user-1" }));
  await until(async () => (await waiting()) === 2);
  expect((await api.reply("get_status")).error).toEqual({ code: -32603, message: "server busy" });
  expect((await fetch(`${api.url}/health`)).status).toBe(200);
  await unlock();
  await Promise.all(held);
  expect((await api.call("get_status")).indexed_block).toBe(20);
});

test("the deadline cancels the query, and so does a client that hangs up", async () => {
  const database = await databaseWith(busyChain(20));
  const slow = { WALLET_API_STATEMENT_TIMEOUT_MS: "600000", WALLET_API_REQUEST_TIMEOUT_MS: "600000" };
  const [hasty, patient] = [
    await startApi(database, { ...slow, WALLET_API_REQUEST_TIMEOUT_MS: "300" }),
    await startApi(database, slow),
  ];
  const { waiting } = await lockEvents(database);
  expect((await hasty.reply("get_wallet_history", { account: "user-1" })).error).toEqual({
    code: -32603,
    message: "request timed out",
  });
  await until(async () => (await waiting()) === 0);
  const hangUp = new AbortController();
  const body = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "wallet_history.get_wallet_history",
    params: { account: "user-1" },
  });
  fetch(patient.url, { method: "POST", body, signal: hangUp.signal }).catch(() => {});
  await until(waiting);
  hangUp.abort();
  await until(async () => (await waiting()) === 0);
});

test("only listed origins get CORS headers, on refusals too", async () => {
  const api = await apiWith({
    ...ONE_EACH,
    WALLET_API_ALLOWED_ORIGINS: " https://Wallet.example/ ,http://localhost:3000",
  });
  const allowed = async (origin) => (await api.post("{}", { origin })).headers.get("access-control-allow-origin");
  expect(await allowed("https://wallet.example.evil.test")).toBeNull();
  expect(await allowed("http://wallet.example")).toBeNull();
  expect(await allowed("https://wallet.example")).toBe("https://wallet.example");
  const preflight = await fetch(api.url, {
    method: "OPTIONS",
    headers: { origin: "http://localhost:3000", "access-control-request-method": "POST" },
  });
  expect([preflight.status, preflight.headers.get("access-control-allow-headers")]).toEqual([
    204,
    expect.stringContaining("content-type"),
  ]);
  expect(
    (await (await apiWith({})).post("{}", { origin: "https://wallet.example" })).headers.has(
      "access-control-allow-origin",
    ),
  ).toBe(false);
});

test("threads share one port, one rate limit and one set of metrics, and keep a second instance out", async () => {
  const database = await databaseWith(busyChain(20));
  const env = { WALLET_API_THREADS: "3", WALLET_API_RATE_RPS: "0.01", WALLET_API_RATE_BURST: "30" };
  const api = await startApi(database, { ...env, WALLET_API_METRICS_ADDR: "127.0.0.1:0" });
  const replies = [];
  for (let sent = 0; sent < 45; sent++) replies.push(await api.reply("get_status", {}, { connection: "close" }));
  expect(replies.filter((reply) => reply.result)).toHaveLength(30);
  const metrics = await (await fetch(`${api.logged(/listening/)[0].metrics}/metrics`)).text();
  expect(metrics).toMatch(/wallet_api_requests_total\{.*outcome="ok".*\} 30\n/);
  expect(metrics).toMatch(/wallet_api_requests_total\{.*outcome="rate-limited".*\} 15\n/);
  const pools =
    await database.sql`select from pg_stat_activity where datname = ${database.name} and application_name = 'wallet-api'`;
  expect(pools.length).toBeGreaterThanOrEqual(3);
  const second = await runCommand(["api"], { ...database.env, ...env, API_BIND_PORT: new URL(api.url).port });
  expect(second.stderr).toContain("already in use");
});
