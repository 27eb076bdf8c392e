import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { scripts } from "../../package.json";
import { busyChain, cleanContents, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { messagesIn, ROOT, runCommand, spawnProcess, startCommand } from "../support/commands.ts";
import { checkpointOf, contentsOf, createDatabase } from "../support/database.ts";
import { answersCatchUp, jsonRpc } from "../support/services.ts";
import { freePort, until } from "../support/tools.ts";

const COMMANDS = Object.values(scripts).flatMap((script) => /main\.ts (\w+)/.exec(script)?.[1] ?? []);

test.each(COMMANDS)("%s has --help", async (name) => {
  const { code, stdout } = await runCommand([name, "--help"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(`Usage: blurt-wallet-indexer ${name}[^]*LOG_LEVEL`)]);
});

test("the demo answers the README's request and its own, and stops its database", async () => {
  const cwd = temporaryDirectory();
  const demo = startCommand(["demo"], {}, cwd);
  const [printed] = await demo.waitFor(/curl .*'/);
  const [documented] = /^curl [\s\S]*?'\n/m.exec(await Bun.file(join(ROOT, "README.md")).text());
  for (const request of [printed, documented.replace("http://127.0.0.1:8090", await demo.apiUrl())]) {
    const { stdout } = await spawnProcess(["sh", "-c", request], {}).finished();
    expect(JSON.parse(stdout).result.items[0].account).toBe("alice");
  }
  const lock = join(cwd, ".data/demo/postgres/postmaster.pid");
  expect(existsSync(lock)).toBe(true);
  expect(await demo.kill("SIGINT")).toMatchObject({ code: 0, stderr: expect.stringContaining("not mainnet") });
  expect(existsSync(lock)).toBe(false);
});

test("start reads .env, and its embedded data survives kill -9", async () => {
  const [cwd, node] = [temporaryDirectory(), startNode(busyChain(120))];
  await Bun.write(join(cwd, ".env"), `\uFEFFBLURT_RPC_URL=${node.url}\r\n`);
  const first = startCommand(["start"], {}, cwd);
  await first.waitFor(/caught up/);
  await answersCatchUp();
  const history = await jsonRpc(await first.apiUrl()).history({ account: "user-1" });
  expect(history.length).toBeGreaterThan(50);
  await first.kill("SIGKILL");
  node.misbehaviour = () => new Response("", { status: 503 });
  const second = startCommand(["start"], {}, cwd);
  expect(await jsonRpc(await second.apiUrl()).history({ account: "user-1" })).toEqual(history);
  expect((await second.kill("SIGTERM")).code).toBe(0);
});

test("the indexer resumes after kill -9 and drains on SIGTERM", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(3000))];
  const env = { ...database.env, BLURT_RPC_URL: node.url };
  const stopAt = async (block, signal) => {
    const indexer = startCommand(["indexer"], env);
    await until(async () => (await checkpointOf(database)) >= block);
    return indexer.kill(signal);
  };
  await stopAt(300, "SIGKILL");
  const drained = await stopAt(1500, "SIGTERM");
  expect(drained.code).toBe(0);
  expect(JSON.parse(drained.stdout.trim().split("\n").at(-1))).toMatchObject({
    msg: "indexer stopped",
    block: await checkpointOf(database),
  });
  await stopAt(3000, "SIGTERM");
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain));
});

test("what stops a start is said in one line", async () => {
  const [database, node] = [await createDatabase(), startNode(busyChain(5))];
  const taken = new URL(node.url);
  const cases = [
    ["start", {}, /BLURT_RPC_URL is not set.*bun run demo/],
    ["api", { WALLET_API_MAX_LIMIT: "lots" }, /WALLET_API_MAX_LIMIT must be a whole number/],
    ["api", { ...database.env, API_BIND_PORT: taken.port }, /already in use; change API_BIND_PORT/],
    ["indexer", { ...database.env, BLURT_RPC_URL: node.url, INDEXER_HEALTH_ADDR: taken.host }, /INDEXER_HEALTH_ADDR/],
    ["migrate", { INDEXER_DATABASE_URL: `postgres://u:s3cret@127.0.0.1:${freePort()}/w` }, /database is unreachable/],
  ];
  for (const [name, env, message] of cases) {
    const { code, output } = await runCommand([name], env);
    expect([code, messagesIn(output)]).toEqual([1, [expect.stringMatching(message)]]);
    expect(output).not.toContain("s3cret");
  }
});
