import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { busyChain, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { ROOT, spawnProcess } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";

const ANALYZE = Bun.which("systemd-analyze");

/** The unit, with this machine's paths. */
const unitIn = (directory) =>
  readFileSync(join(ROOT, "deploy/blurt-wallet@.service"), "utf8")
    .replaceAll("/usr/local/bin/bun", process.execPath)
    .replaceAll("/opt/blurt-wallet-indexer", ROOT)
    .replaceAll("/var/lib/blurt-wallet", directory);

test.skipIf(!ANALYZE)("systemd has no complaint about the unit", async () => {
  const directory = temporaryDirectory();
  const file = join(directory, "blurt-wallet@api.service");
  await Bun.write(file, unitIn(directory));
  expect(await spawnProcess([ANALYZE, "verify", file], {}).finished()).toMatchObject({ code: 0, output: "" });
});

test("the unit's command reads the role's .env, and stops cleanly", async () => {
  const [cwd, database, node] = [temporaryDirectory(), await createDatabase(), startNode(busyChain(20))];
  const settings = { ...database.env, BLURT_RPC_URL: node.url, INDEXER_HEALTH_ADDR: "" };
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  await Bun.write(join(cwd, ".env"), lines.join(""));
  const words = (key) => new RegExp(`^${key}=(.*)`, "m").exec(unitIn(cwd))[1].replace("%i", "indexer").split(" ");
  const env = Object.fromEntries(words("Environment").map((pair) => pair.split("=")));
  const indexer = spawnProcess(words("ExecStart"), env, { cwd });
  await indexer.waitFor(/caught up/);
  expect((await indexer.kill("SIGTERM")).code).toBe(0);
  expect(await Bun.file(join(cwd, "proof-key")).exists()).toBe(true);
});
