import { expect, test } from "bun:test";
import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { version } from "../../package.json";
import { parseEnvFile } from "../../src/config/env-file.ts";
import { COMPOSE_SETTINGS } from "../../src/config/misspelt.ts";
import { ALL_GROUPS, settingsOf } from "../../src/config/schema.ts";
import { isRoot } from "../../src/embedded-postgres/owner.ts";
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

/** Takes settings, or the text of a .env file. */
async function resolveCompose(env, part = "services") {
  const envFile = join(temporaryDirectory(), ".env");
  await Bun.write(envFile, typeof env === "string" ? env : envText(env));
  const argv = [COMPOSE, "--env-file", envFile, "--profile", "*", "config", "--format", "json"];
  const { code, stdout, stderr } = await spawnProcess(argv, {}, { cwd: ROOT }).finished();
  return code === 0 ? JSON.parse(stdout.replaceAll("$$", "$"))[part] : stderr;
}

const envText = (env) =>
  Object.entries(env)
    .map(([name, value]) => `${name}='${value}'\n`)
    .join("");

/** The files that a stage of the Dockerfile copies from a clone made under umask 077, after its own chmod. */
async function copyStage(target) {
  const stage = DOCKERFILE.split(/^FROM /m).find((text) => text.includes(` AS ${target}\n`));
  const image = temporaryDirectory();
  for (const [, paths, to] of stage.matchAll(/^COPY (.*) (\S+)$/gm)) {
    for (const path of paths.split(" "))
      cpSync(join(ROOT, path), join(image, to === "./" ? basename(path) : to), { recursive: true });
  }
  await Bun.$`chmod -R go-rwx ${image} && chmod 755 ${image}`;
  for (const [, args] of stage.matchAll(/^RUN chmod (.*)/gm)) await Bun.$`chmod ${args.split(" ")}`.cwd(image);
  expect(await Bun.$`find ${image} ! -perm -o=r -o -type d ! -perm -o=x`.text()).toBe("");
  return image;
}

/** What the Dockerfile builds: the files that it copies, a production install, and no way to write. */
async function buildImage() {
  const image = await copyStage("service");
  const [, install] = /^RUN bun (install [^&]*?) *(&&|$)/m.exec(DOCKERFILE);
  await Bun.$`${process.execPath} ${install.split(" ")} --backend copyfile`.cwd(image).quiet();
  cpSync(process.execPath, join(image, "bin/bun"), { dereference: true });
  await Bun.$`chmod -R a+rX bin node_modules && chmod -R a-w .`.cwd(image);
  afterTest(() => Bun.$`chmod -R u+w ${image}`);
  return image;
}

/** What the postgres image does at its first start. */
async function runEntryScripts(server, { build, environment }) {
  const directory = await copyStage(build.target);
  for (const name of readdirSync(directory).sort()) {
    const args = ["-v", "ON_ERROR_STOP=1", "-d", "wallet", "-f", join(directory, name)];
    expect((await server.tool("psql", args, environment)).code).toBe(0);
  }
}

test.skipIf(!COMPOSE)("every service is hardened, on loopback, and gets only its own secret", async () => {
  const services = await resolveCompose(SECRETS);
  for (const service of Object.values(services)) {
    expect(service).toMatchObject({ read_only: true, cap_drop: ["ALL"], security_opt: ["no-new-privileges:true"] });
    expect(service.user).toMatch(/^[1-9]\d*:/);
    expect(service.image).toMatch(new RegExp(`:${version}$`));
    expect(service.cpus).toBeLessThanOrEqual(1);
    expect((service.volumes ?? []).filter((volume) => volume.type === "bind")).toEqual([]);
    expect(
      [service.mem_limit, service.cpus, service.pids_limit, service.healthcheck.test.length].every(
        (limit) => limit > 0,
      ),
    ).toBe(true);
    expect(service.ports.every((port) => port.host_ip === "127.0.0.1")).toBe(true);
  }
  for (const [from] of DOCKERFILE.matchAll(/^FROM .*/gm)) expect(from).toMatch(/:\d+\.\d+/);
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

test.skipIf(!COMPOSE)("the database is healthy only once it has its roles", async () => {
  const [{ postgres }, server] = [await resolveCompose(SECRETS), await startPostgres()];
  const PATH = `${server.binDirectory}:${process.env.PATH}`;
  const env = { ...postgres.environment, PATH, PGHOST: "127.0.0.1", PGPORT: server.port };
  const check = () => spawnProcess(["sh", "-c", postgres.healthcheck.test[1]], env).finished();
  expect(await check()).toMatchObject({ code: 1, stderr: expect.stringContaining('"wallet_writer" does not exist') });
  await runEntryScripts(server, postgres);
  expect((await check()).code).toBe(0);
});

test.skipIf(!COMPOSE)("the default node has an address, and the relay's gRPC port is published", async () => {
  const { postgres, ...services } = await resolveCompose({ ...SECRETS, RELAY_GRPC_PORT: "9000" });
  for (const { environment, extra_hosts } of Object.values(services)) {
    expect(environment.BLURT_RPC_URL).toBe("http://blurtd:8091");
    expect(extra_hosts).toContain("blurtd=host-gateway");
  }
  expect(services["wallet-relay"].environment.RELAY_GRPC_PORT).toBe("9000");
  expect(services["wallet-relay"].ports.at(-1)).toMatchObject({
    host_ip: "127.0.0.1",
    published: "9000",
    target: 9000,
  });
});

test.skipIf(!COMPOSE)("the runbook's upgrade restarts the profiles that run, and starts no other", async () => {
  const [, steps] = /### With Compose[\s\S]*?```sh\n([^`]*)```/.exec(
    readFileSync(join(ROOT, "docs/runbook.md"), "utf8"),
  );
  const running = ["postgres", "wallet-api", "wallet-indexer", "wallet-relay"];
  const standIns = `git() { :; }; docker() { case "$*" in *" ps "*) printf '%s\\n' ${running.join(" ")};; *) echo "$*";; esac; }`;
  const { stdout } = await spawnProcess(["sh", "-ec", `${standIns}\n${steps}`], {}).finished();
  expect(stdout.trim().split("\n")).toEqual(["compose build", `compose --profile * up -d ${running.join(" ")}`]);
});

test.skipIf(!COMPOSE)("Compose and the program read .env as the configuration page says", async () => {
  const page = readFileSync(join(ROOT, "docs/configuration.md"), "utf8");
  const rows = [...page.matchAll(/^\| `(POSTGRES_DB=.*?)` \| `(.*?)` \| `(.*?)` \|$/gim)];
  expect(rows.length).toBe(5);
  for (const [, line, ours, theirs] of rows) {
    const { postgres } = await resolveCompose(`${envText(SECRETS)}${line}\n`);
    expect([parseEnvFile(line).POSTGRES_DB, postgres.environment.POSTGRES_DB]).toEqual([ours, theirs]);
  }
  expect(await resolveCompose({ ...SECRETS, API_BIND_HOST: "localhost" })).toContain("invalid IP address: localhost");
});

test.skipIf(!COMPOSE)("the indexer gets the genesis file that .env names, and none without the setting", async () => {
  const env = { ...SECRETS, LEDGER_GENESIS_FILE: "my snapshot.json" };
  const { environment, configs } = (await resolveCompose(env))["wallet-indexer"];
  expect(configs).toMatchObject([{ source: "genesis", target: environment.LEDGER_GENESIS_FILE }]);
  expect((await resolveCompose(env, "configs")).genesis.file).toBe(join(ROOT, "my snapshot.json"));
  expect((await resolveCompose(SECRETS))["wallet-indexer"].environment.LEDGER_GENESIS_FILE).toBe("");
});

test("every variable of compose.yaml is a known name", () => {
  const used = readFileSync(join(ROOT, "compose.yaml"), "utf8").match(/(?<=\$\{)\w+/g);
  const settings = new Set(settingsOf(...ALL_GROUPS).map(([name]) => name));
  expect(new Set(used).difference(settings)).toEqual(new Set(COMPOSE_SETTINGS));
});

test("compose.yaml passes on every setting of each role", () => {
  const { services } = Bun.YAML.parse(readFileSync(join(ROOT, "compose.yaml"), "utf8"));
  for (const group of ["Indexer", "Ledger", "API", "Backfill", "Relay"]) {
    const { environment } = services[`wallet-${group === "Ledger" ? "indexer" : group.toLowerCase()}`];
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
    await runEntryScripts(server, services.postgres);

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
