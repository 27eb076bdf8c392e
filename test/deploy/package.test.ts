import { expect, test } from "bun:test";
import { cpSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { devDependencies } from "../../package.json";
import { busyChain, databaseWith, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { ROOT, spawnProcess } from "../support/commands.ts";
import { documentedCommands } from "../support/database-docs.ts";
import { PASSWORDS, startPostgres } from "../support/servers.ts";
import { jsonRpc, TEST_ENV } from "../support/services.ts";

function copyOf(...paths) {
  const directory = temporaryDirectory();
  for (const path of paths) cpSync(join(ROOT, path), join(directory, path), { recursive: true });
  return directory;
}

const SOURCES = {
  async "a packed tarball"() {
    const file = join(temporaryDirectory(), "package.tgz");
    await Bun.$`${process.execPath} pm pack --filename ${file}`.cwd(ROOT).quiet();
    return file;
  },
  async "a git URL"() {
    const repository = copyOf("package.json", "src", "sql");
    await Bun.$`git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm test`.cwd(
      repository,
    );
    return `git+file://${repository}`;
  },
};

test.each(Object.keys(SOURCES))(
  "installed from %s, demo and start run, and a server is provisioned as documented",
  async (source) => {
    const cwd = temporaryDirectory();
    await Bun.write(join(cwd, "package.json"), "{}");
    await Bun.$`${process.execPath} add ${await SOURCES[source]()}`.cwd(cwd).quiet();
    const PATH = [join(cwd, "node_modules/.bin"), dirname(Bun.which("bun") ?? process.execPath), process.env.PATH].join(
      ":",
    );
    const run = (name, env = {}) =>
      spawnProcess(["blurt-wallet-indexer", name], { ...TEST_ENV, ...env, PATH }, { cwd });

    const demo = run("demo");
    await demo.waitFor(/The demo is running/);
    expect((await jsonRpc(await demo.apiUrl()).call("get_wallet_history", { account: "alice" })).items[0].account).toBe(
      "alice",
    );
    const start = run("start", { BLURT_RPC_URL: startNode(busyChain(30)).url, WALLET_API_THREADS: "2" });
    await start.waitFor(/caught up/);
    expect((await jsonRpc(await start.apiUrl()).call("get_status")).indexed_block).toBe(30);

    const server = await startPostgres();
    const psql = {
      PATH: `${PATH}:${server.binDirectory}`,
      PGHOST: "127.0.0.1",
      PGPORT: server.port,
      PGUSER: "postgres",
    };
    const provision = spawnProcess(
      ["sh", "-c", await documentedCommands("command -v")],
      { ...psql, ...PASSWORDS },
      { cwd },
    );
    expect(await provision.finished()).toMatchObject({ code: 0, stderr: "" });
    expect((await run("migrate", { ...PASSWORDS, DB_BIND_PORT: server.port }).finished()).code).toBe(0);
  },
  180_000,
);

test("a production install takes at most 100 MB, has no development tools, and serves the page and both documentation pages", async () => {
  const cwd = copyOf("package.json", "bun.lock", "bunfig.toml", "src", "sql");
  await Bun.$`${process.execPath} install --frozen-lockfile --production`.cwd(cwd).quiet();
  const tools = [...Object.keys(devDependencies), "bun-types"];
  expect(tools.filter((name) => existsSync(join(cwd, "node_modules", name)))).toEqual([]);
  const kibibytes = Number.parseInt(await Bun.$`du -sk node_modules`.cwd(cwd).text(), 10);
  expect(kibibytes * 1024).toBeLessThanOrEqual(100e6);

  const { env } = await databaseWith(busyChain(1));
  const url = await spawnProcess(
    [process.execPath, "src/cli/main.ts", "api"],
    { ...TEST_ENV, ...env },
    { cwd },
  ).apiUrl();
  for (const [path, defines] of [
    ["v2/docs/swagger.js", "SwaggerUIBundle"],
    ["v2/docs/scalar.js", "createApiReference"],
    ["web/app.js", "wallet_history."],
  ]) {
    const response = await fetch(`${url}/${path}`);
    expect(response.headers.get("content-type")).toStartWith("text/javascript");
    expect((await response.text()).includes(defines), path).toBe(true);
  }
}, 180_000);
