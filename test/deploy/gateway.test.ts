import { expect, test } from "bun:test";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { LEDGER_GENESIS_FILE } from "../../src/simulator/ledger-chain.ts";
import { CHROMIUM, openPage } from "../support/browser.ts";
import { busyChain, chainWith, databaseWith, startNode, transfer } from "../support/chains.ts";
import { afterTest } from "../support/cleanup.ts";
import { ROOT } from "../support/commands.ts";
import { GATEWAY_ENV, HAS_NGINX, startGateway } from "../support/gateway.ts";
import { recordedNode } from "../support/histories.ts";
import { ledgerOf } from "../support/ledger.ts";
import { jsonRpc, startApi } from "../support/services.ts";
import { sheetsIn } from "../support/spreadsheets.ts";
import { freePort } from "../support/tools.ts";

async function gateway(env = {}) {
  const node = startNode(busyChain(30));
  const api = await startApi(await databaseWith(busyChain(20)), { ...GATEWAY_ENV, ...env });
  return startGateway(api.url, node.url);
}

test.skipIf(!HAS_NGINX)("one URL serves our methods from the API and all else from the node", async () => {
  const { post } = jsonRpc(await gateway());
  const ask = async (method, params) => (await post({ jsonrpc: "2.0", id: 0, method, params })).json();
  expect(await ask("wallet_history.get_status")).toMatchObject({ id: 0, result: { indexed_block: 20 } });
  expect((await ask("call", ["wallet_history", "get_status", {}])).result.indexed_block).toBe(20);
  expect((await ask("call", ["condenser_api", "get_dynamic_global_properties", []])).result.head_block_number).toBe(30);
  const lookalike = await ask("condenser_api.get_version", [
    '"method":"wallet_history.get_status"',
    "x".repeat(200_000),
  ]);
  expect(lookalike.result.blockchain_version).toBe("0.7.0");
  expect(await (await post([{ id: 1, method: "condenser_api.get_version" }])).json()).toHaveLength(1);
  expect((await (await post("not JSON")).json()).error.message).toBe("Parse Error");
});

test.skipIf(!HAS_NGINX)(
  "with the recipe's settings each wallet has its own rate limit, which it cannot dodge",
  async () => {
    const url = await gateway({ WALLET_API_RATE_RPS: "0.01", WALLET_API_RATE_BURST: "1" });
    const ask = (localAddress, headers = {}) =>
      new Promise((resolve) => {
        const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "wallet_history.get_status" });
        request(url, { method: "POST", localAddress, headers, agent: false }, (response) =>
          resolve(json(response)),
        ).end(body);
      });
    expect((await ask("127.0.0.2")).error).toBeUndefined();
    expect((await ask("127.0.0.2", { "x-forwarded-for": "203.0.113.9" })).error.message).toBe("rate limit exceeded");
    expect((await ask("127.0.0.3")).error).toBeUndefined();
  },
);

test.skipIf(!HAS_NGINX)("preflights are answered, and the page, exports and /health reach the API", async () => {
  const url = await gateway({ WALLET_API_ALLOWED_ORIGINS: "https://wallet.example" });
  const preflight = await fetch(url, {
    method: "OPTIONS",
    headers: { origin: "https://wallet.example", "access-control-request-method": "POST" },
  });
  expect(preflight.headers.get("access-control-allow-origin")).toBe("https://wallet.example");
  expect(await (await fetch(url, { headers: { accept: "text/html" } })).text()).toContain(
    "<title>Blurt wallet history",
  );
  expect(
    await (await fetch(`${url}/export.csv?format=events&account=user-1&to=2020-07-04T00:01:00Z`)).text(),
  ).toContain("last_row");
  expect(await (await fetch(`${url}/health`)).json()).toEqual({ ok: true });
});

test.skipIf(!HAS_NGINX)("the workbook comes through whole, under its name", async () => {
  const chain = chainWith(3, { 2: { transactions: [[transfer("alice", "bob", "1.500", "007")]] } });
  const [database, node] = [await databaseWith(chain), startNode(chain)];
  await ledgerOf(database, chain, node, LEDGER_GENESIS_FILE).build();
  const url = await startGateway((await startApi(database, GATEWAY_ENV)).url, node.url);
  const reply = await fetch(`${url}/export.xlsx?account=bob&to=2020-07-04T00:00:09Z`);
  expect(reply.headers.get("content-disposition")).toContain("bob-start-before-2020-07-04T000009.xlsx");
  expect((await sheetsIn(await reply.bytes())).Ledger[1]).toEqual(expect.arrayContaining(["alice", 1.5, "007"]));
});

test.skipIf(!HAS_NGINX)("a chunked body of up to 1 MiB reaches the node, and a larger one is refused", async () => {
  const url = await gateway();
  const send = (bytes) =>
    new Promise((resolve, reject) => {
      const body = JSON.stringify({ id: 1, method: "condenser_api.get_version" }).padEnd(bytes);
      const sending = request(
        url,
        { method: "POST", agent: false, headers: { "transfer-encoding": "chunked" } },
        resolve,
      ).on("error", reject);
      for (let start = 0; start < bytes; start += 1000) sending.write(body.slice(start, start + 1000));
      sending.end();
    });
  for (const bytes of [2 ** 20 - 2000, 2 ** 20]) {
    const response = await send(bytes);
    expect([response.statusCode, (await json(response)).result.blockchain_version]).toEqual([200, "0.7.0"]);
  }
  expect((await send(2 ** 20 + 1)).statusCode).toBe(413);
});

test.skipIf(!HAS_NGINX || !CHROMIUM)(
  "with the API down, a page of another origin keeps its node and falls back",
  async () => {
    const url = await startGateway(`http://127.0.0.1:${freePort()}`, (await recordedNode()).url);
    const [client] = (await Bun.build({ entrypoints: [join(ROOT, "src/client/index.ts")] })).outputs;
    const routes = { "/": new Response("a wallet"), "/client.js": () => new Response(client) };
    const wallet = Bun.serve({ hostname: "127.0.0.1", port: 0, routes });
    afterTest(() => wallet.stop(true));
    // Playwright answers preflights itself while it intercepts requests.
    const { page } = await openPage();
    await page.unrouteAll();
    await page.goto(wallet.url.href);
    const totals = await page.evaluate(
      `import("/client.js").then(({ WalletHistoryClient }) =>
      new WalletHistoryClient({ indexerUrl: "${url}", nodeUrl: "${url}" }).getRewardTotals({ account: "alice" }))`,
    );
    expect(totals).toMatchObject({ source: "node", indexer: { indexed_block: 321 } });
  },
);

test.skipIf(!HAS_NGINX)("answers, exports and the page's files are compressed, and event streams are not", async () => {
  const url = await gateway();
  const get = (path, encoding, init = {}) =>
    fetch(new URL(path, url), { ...init, headers: { accept: "text/html", "accept-encoding": encoding } });
  const files = (await (await get("/", "identity")).text()).match(/web\/[\w.-]+\.(js|css)/g);
  expect(files.length).toBeGreaterThan(1);
  const call = { jsonrpc: "2.0", id: 1, method: "wallet_history.get_wallet_history", params: { account: "user-1" } };
  const requests: [string, object?][] = [
    ["/", { method: "POST", body: JSON.stringify(call) }],
    ["/v2/wallet/history?account=user-1"],
    ["/export.csv?format=events&account=user-1&to=2020-07-04T00:01:00Z"],
    ...files.map((path): [string] => [path]),
  ];
  for (const [path, init] of requests) {
    const [packed, plain] = [await get(path, "gzip", init), await get(path, "identity", init)];
    const encodings = [packed, plain].map(({ headers }) => headers.get("content-encoding"));
    expect([path, packed.status, ...encodings]).toEqual([path, 200, "gzip", null]);
    expect(packed.headers.get("vary")).toContain("Accept-Encoding");
    expect(await packed.text()).toBe(await plain.text());
  }
  const stream = await get("/v2/availability/stream/blocks?from=1", "gzip");
  expect([stream.headers.get("content-type"), stream.headers.get("content-encoding")]).toEqual([
    "text/event-stream; charset=utf-8",
    null,
  ]);
  await stream.body.cancel();
});

test.skipIf(!HAS_NGINX)("the weak ETag of a compressed answer still gets a 304, and another's does not", async () => {
  const url = await gateway();
  const get = (account, headers = {}) =>
    fetch(`${url}/v2/wallet/history?account=${account}`, { headers: { "accept-encoding": "gzip", ...headers } });
  const etag = (await get("user-1")).headers.get("etag");
  expect(etag).toStartWith('W/"');
  expect((await get("user-1", { "if-none-match": etag })).status).toBe(304);
  expect((await get("user-2", { "if-none-match": etag })).status).toBe(200);
});
