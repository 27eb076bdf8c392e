import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { temporaryDirectory } from "../support/cleanup.ts";
import { startCommand } from "../support/commands.ts";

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
