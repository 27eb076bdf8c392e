import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { temporaryDirectory } from "../support/cleanup.ts";
import { startCommand } from "../support/commands.ts";
import { jsonRpc } from "../support/services.ts";
import { until } from "../support/tools.ts";

test("the demo leaves the first release's demo data alone", async () => {
  const cwd = temporaryDirectory();
  await Bun.write(join(cwd, ".data/demo/first-run"), "1700000000");
  const demo = startCommand(["demo"], {}, cwd);
  await demo.waitFor(/The demo is running/);
  expect(demo.output()).toContain("demo-ledger");
  expect((await demo.kill("SIGINT")).code).toBe(0);
  expect(readdirSync(join(cwd, ".data/demo"))).toEqual(["first-run"]);
  expect(readdirSync(join(cwd, ".data/demo-ledger"))).toContain("postgres");
});

test("the demo's ledger is exact past the recording, and its node agrees, with no genesis setting", async () => {
  const demo = startCommand(["demo"], { LEDGER_ENABLED: "true" }, temporaryDirectory());
  const api = jsonRpc(await demo.apiUrl());
  const newest = await until(async () => {
    const { result } = await api.reply("get_balances", { account: "alice" });
    return result?.checked_block > 1774 && result;
  }, 50_000);
  expect(newest.basis).toBe("exact");
  expect((await api.call("get_ledger", { account: "alice", kinds: ["unexplained"] })).items).toEqual([]);
  expect((await demo.kill("SIGINT")).code).toBe(0);
}, 60_000);
