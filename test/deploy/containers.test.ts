import { expect, test } from "bun:test";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { settingsOf } from "../../src/config/schema.ts";
import { isRoot } from "../../src/store/embedded/owner.ts";
import { busyChain, startNode } from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { ROOT, spawnProcess } from "../support/commands.ts";
import { ownedDirectory, startPostgres } from "../support/servers.ts";
import { jsonRpc } from "../support/services.ts";
import { freePort, until } from "../support/tools.ts";

const COMPOSE = Bun.which("docker-compose");
const SECRETS = {
  POSTGRES_PASSWORD: "super$ecret",
  WALLET_WRITER_PASSWORD: "wr@iter/#:",
  WALLET_API_READER_PASSWORD: "re ader%",
};
const DOCKERFILE = readFileSync(join(ROOT, "Dockerfile"), "utf8");

async function resolveCompose(env) {
  const envFile = join(temporaryDirectory(), ".env");
  await Bun.write(
    envFile,
    Object.entries(env)
      .map(([name, value]) => `${name}='${value}'\n`)
      .join(""),
  );
  const argv = [COMPOSE, "--env-file", envFile, "--profile", "*", "config", "--format", "json"];
  const { code, stdout, stderr } = await spawnProcess(argv, {}, { cwd: ROOT }).finished();
  return code === 0 ? JSON.parse(stdout.replaceAll("$$", "$")).services : stderr;
}

/** What the Dockerfile builds: the files that it copies, a production install, and no way to write. */
async function buildImage() {
  const image = temporaryDirectory();
  for (const [, paths] of DOCKERFILE.matchAll(/^COPY (.*) \S+$/gm)) {
    for (const path of paths.split(" ")) cpSync(join(ROOT, path), join(image, path), { recursive: true });
  }
  const [, install] = /^RUN bun (install [^&]*?) *(&&|$)/m.exec(DOCKERFILE);
  await Bun.$`${process.execPath} ${install.split(" ")} --backend copyfile`.cwd(image).quiet();
  cpSync(process.execPath, join(image, "bin/bun"), { dereference: true });
  await Bun.$`chmod -R a+rX,a-w ${image}`;
  afterTest(() => Bun.$`chmod -R u+w ${image}`);
  return image;
}

test.skipIf(!COMPOSE)("every service is hardened, on loopback, and gets only its own secret", async () => {
  const services = await resolveCompose(SECRETS);
  for (const service of Object.values(services)) {
    expect(service).toMatchObject({ read_only: true, cap_drop: ["ALL"], security_opt: ["no-new-privileges:true"] });
    expect(service.user).toMatch(/^[1-9]\d*:/);
    expect(service.image).toMatch(new RegExp(`^postgres:\\d+\\.\\d+|:${version}$`));
    expect(
      [service.mem_limit, service.cpus, service.pids_limit, service.healthcheck.test.length].every(
        (limit) => limit > 0,
      ),
    ).toBe(true);
    expect(service.ports.every((port) => port.host_ip === "127.0.0.1")).toBe(true);
  }
  const holders = (secret) => Object.keys(services).filter((name) => JSON.stringify(services[name]).includes(secret));
  expect(Object.values(SECRETS).map(holders)).toEqual([
    ["postgres"],
    ["postgres", "wallet-backfill", "wallet-indexer"],
    ["postgres", "wallet-api"],
  ]);
  expect(services["wallet-backfill"].profiles).toEqual(["backfill"]);
  expect(services["wallet-relay"].profiles).toEqual(["relay"]);
  expect(holders("/keys")).toEqual(["wallet-indexer"]);
  for (const name of Object.keys(SECRETS)) expect(await resolveCompose({ ...SECRETS, [name]: "" })).toContain(name);
});

test("compose.yaml passes on every setting of each role", () => {
  const { services } = Bun.YAML.parse(readFileSync(join(ROOT, "compose.yaml"), "utf8"));
  for (const group of ["Indexer", "API", "Backfill", "Relay"]) {
    const { environment } = services[`wallet-${group.toLowerCase()}`];
    expect(
      settingsOf(group)
        .map(([name]) => name)
        .filter((name) => !(name in environment)),
    ).toEqual([]);
  }
});

test.skipIf(!COMPOSE)(
  "each service's own command, environment and health check work, unprivileged and read-only",
  async () => {
    const [node, server, image] = [startNode(busyChain(400)), await startPostgres(), await buildImage()];
    const services = await resolveCompose({
      ...SECRETS,
      BLURT_RPC_URL: node.url,
      INDEXER_START_BLOCK: "300",
      PROOF_SEGMENT_BLOCKS: "100",
    });
    const scripts = services.postgres.volumes.filter((volume) =>
      volume.target.startsWith("/docker-entrypoint-initdb.d/"),
    );
    for (const { source } of scripts)
      expect((await server.tool("psql", ["-d", "wallet", "-f", source], services.postgres.environment)).code).toBe(0);

    const keys = ownedDirectory();
    chmodSync(keys, 0o777);
    const imageEnv = Object.fromEntries(
      /^ENV (.*)/m
        .exec(DOCKERFILE)[1]
        .split(" ")
        .map((pair) => pair.split("=")),
    );
    const start = (name) => {
      const { command, environment, healthcheck, user } = services[name];
      // Containers have a network each. Here they share one, so only addresses change.
      const local = Object.entries(environment)
        .filter(([, value]) => value !== null)
        .map(([key, value]) => {
          if (key === "DB_BIND_PORT") return [key, server.port];
          if (key.endsWith("_ADDR")) return [key, `127.0.0.1:${freePort()}`];
          return [
            key,
            key.endsWith("_HOST")
              ? "127.0.0.1"
              : key.endsWith("_PORT")
                ? `${freePort()}`
                : value.replace(/^\/keys/, keys),
          ];
        });
      const env = { ...imageEnv, ...Object.fromEntries(local), PATH: `${image}/bin:/usr/bin`, HOME: "/nonexistent" };
      const [uid, gid] = user.split(":");
      const asUser = isRoot()
        ? ["setpriv", `--reuid=${uid}`, `--regid=${gid}`, "--clear-groups", "--no-new-privs"]
        : [];
      const exec = (argv) => spawnProcess([...asUser, ...argv], env, { cwd: image });
      const healthy = async () => (await exec(healthcheck.test.slice(1)).finished()).code === 0;
      return { ...exec([...JSON.parse(/^ENTRYPOINT (.*)/m.exec(DOCKERFILE)[1]), ...command]), healthy };
    };

    const [indexer, api, relay] = ["indexer", "api", "relay"].map((role) => start(`wallet-${role}`));
    await indexer.waitFor(/caught up/);
    const slowed = Promise.withResolvers();
    node.misbehaviour = ({ calls }) => (calls[0].method === "get_ops_in_block" ? slowed.promise : undefined);
    const backfill = start("wallet-backfill");
    for (const service of [indexer, api, relay, backfill]) await until(service.healthy);
    slowed.resolve();
    expect((await backfill.finished()).code).toBe(0);
    expect(await jsonRpc(await api.apiUrl()).call("get_status")).toMatchObject({ complete: true, indexed_block: 400 });
    await indexer.waitFor(/"height":400,"msg":"sealed"/);
    for (const path of ["web/app.js", "v2/docs/scalar.js"])
      expect((await fetch(`${await api.apiUrl()}/${path}`)).status).toBe(200);
    for (const service of [indexer, api, relay]) {
      expect((await service.kill("SIGTERM")).code).toBe(0);
      expect(await service.healthy()).toBe(false);
    }
  },
  180_000,
);
