import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { busyChain, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { runCommand, startCommand } from "../support/commands.ts";
import { jsonRpc } from "../support/services.ts";
import { until } from "../support/tools.ts";

test("a demo folder that holds another chain is named, and the demo runs once it is deleted", async () => {
  const cwd = temporaryDirectory();
  const folder = join(cwd, ".data/demo");
  const other = { WALLET_DATA_DIR: folder, BLURT_RPC_URL: startNode(busyChain(5)).url, BACKFILL_END_BLOCK: "5" };
  expect(await runCommand(["backfill"], other)).toMatchObject({ code: 0 });
  expect(await runCommand(["demo"], {}, cwd)).toMatchObject({
    code: 1,
    output: expect.stringMatching(/\.data\/demo holds another chain.*delete that folder/),
  });
  rmSync(folder, { recursive: true });
  const demo = startCommand(["demo"], {}, cwd);
  await demo.waitFor(/The demo is running/);
  expect((await demo.kill("SIGINT")).code).toBe(0);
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
