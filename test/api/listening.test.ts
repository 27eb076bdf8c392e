import { expect, test } from "bun:test";
import { startCommand } from "../../src/cli/serve/start.ts";
import { cannotListen } from "../../src/runtime/listen.ts";
import { busyChain, startNode } from "../support/chains.ts";
import { createDatabase } from "../support/database.ts";
import { startApi, startService } from "../support/services.ts";
import { until } from "../support/tools.ts";

test("a host name of any length reaches every route", async () => {
  const api = await startApi(await createDatabase());
  for (const host of ["a", "db", "api", "a:80", "api:8090", "wallet-api:8090"]) {
    for (const path of ["/health", "/v2/status/block-height", "/web/style.css"])
      expect([host, path, (await fetch(api.url + path, { headers: { host } })).status]).toEqual([host, path, 200]);
    expect((await api.reply("get_status", {}, { host })).result.indexed_block).toBe(0);
  }
});

test("blurtd is named as the likely holder of port 8090, and of no other", () => {
  const messageFor = (port, code) => cannotListen({ host: "127.0.0.1", port }, "API_BIND_PORT", { code }).message;
  expect(messageFor(8090, "EADDRINUSE")).toMatch(/already in use.*blurtd's WebSocket endpoint.*API_BIND_PORT/);
  expect(messageFor(8095, "EADDRINUSE") + messageFor(8090, "EACCES")).not.toContain("blurtd");
});

test("start on an empty database has nothing to say about its schema", async () => {
  const database = await createDatabase({ template: "unmigrated" });
  const service = startService({ ...database.env, BLURT_RPC_URL: startNode(busyChain(5)).url }, startCommand);
  await until(() => service.logged(/API listening/).length > 0 && service.logged(/caught up/).length > 0);
  expect(service.logged(/schema|database/)).toEqual([]);
});
