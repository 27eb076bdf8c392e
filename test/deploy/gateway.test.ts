import { expect, test } from "bun:test";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { busyChain, databaseWith, startNode } from "../support/chains.ts";
import { GATEWAY_ENV, HAS_NGINX, startGateway } from "../support/gateway.ts";
import { jsonRpc, startApi } from "../support/services.ts";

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

test.skipIf(!HAS_NGINX)("preflights, the page and exports reach the API", async () => {
  const url = await gateway({ WALLET_API_ALLOWED_ORIGINS: "https://wallet.example" });
  const preflight = await fetch(url, {
    method: "OPTIONS",
    headers: { origin: "https://wallet.example", "access-control-request-method": "POST" },
  });
  expect(preflight.headers.get("access-control-allow-origin")).toBe("https://wallet.example");
  expect(await (await fetch(url, { headers: { accept: "text/html" } })).text()).toContain(
    "<title>Blurt wallet history",
  );
  expect(await (await fetch(`${url}/export.csv?account=user-1`)).text()).toContain("last_row");
});
