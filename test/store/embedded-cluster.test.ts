import { afterAll, afterEach, beforeAll, expect, test } from "bun:test";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { findPostgres } from "../../src/embedded-postgres/binaries.ts";
import { joinCluster } from "../../src/embedded-postgres/cluster.ts";
import { readPidFile } from "../../src/embedded-postgres/postmaster.ts";
import { stopServer } from "../../src/embedded-postgres/server.ts";
import { socketAnswers } from "../../src/embedded-postgres/socket.ts";
import { FatalError } from "../../src/runtime/errors.ts";
import { recordingLog, until } from "../support/tools.ts";
import { ask, spawnMember } from "./embedded-support/tools.ts";

// Private, so that as root the server's account cannot walk to anything in it.
const root = fs.mkdtempSync(join(tmpdir(), "embedded-"));
const dataDirectory = join(root, "data");
const clusterDirectory = join(dataDirectory, "postgres");
const cleanups: (() => unknown)[] = [];

async function enter(directory = dataDirectory, serverSettings?: Record<string, string>) {
  const { log, lines } = recordingLog();
  const cluster = await joinCluster({ dataDirectory: directory, mayInstall: false, log, serverSettings });
  cleanups.push(cluster.leave);
  return { ...cluster, lines };
}

function command(directory = dataDirectory, env?: Record<string, string>) {
  const member = spawnMember(directory, env);
  cleanups.push(() => member.signalGroup("SIGTERM"));
  return member;
}

const modeOf = (path: string) => fs.statSync(path).mode & 0o777;
const postmasterPid = () => readPidFile(clusterDirectory)?.pid as number;

async function refusal(joining: Promise<unknown>): Promise<string> {
  const error = await joining.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(FatalError);
  expect(error.message).not.toContain("\n");
  return error.message;
}

beforeAll(async () => {
  await findPostgres({ mayInstall: true, log: recordingLog().log });
  fs.mkdirSync(dataDirectory);
  fs.chmodSync(dataDirectory, 0o755);
  await (await enter()).leave();
}, 600_000);

afterEach(async () => {
  for (const cleanup of cleanups.splice(0)) await cleanup();
  await stopServer(clusterDirectory);
});

afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

test("the server is private, durable and UTF8, and takes extra settings", async () => {
  const { socketDirectory } = await enter(dataDirectory, { work_mem: "7MB" });
  const expected = { listen_addresses: "", server_encoding: "UTF8", fsync: "on", jit: "off", work_mem: "7MB" };
  for (const [name, value] of Object.entries(expected)) expect(await ask(socketDirectory, `SHOW ${name}`)).toBe(value);
  expect(await ask(socketDirectory, "SELECT datcollate FROM pg_database LIMIT 1")).toBe("C");
  expect(fs.readdirSync(dataDirectory).map((name) => modeOf(join(dataDirectory, name)))).toEqual([0o700, 0o700]);
  expect([modeOf(root), modeOf(dataDirectory)]).toEqual([0o700, 0o755]);
  expect(fs.statSync(clusterDirectory).uid).not.toBe(0);
});

test("the last member to leave stops the server, and the data is there on the next start", async () => {
  const [first, second] = await Promise.all([enter(), enter()]);
  await ask(first.socketDirectory, "CREATE TABLE restarted AS SELECT 1 AS value");
  await first.leave();
  await first.leave();
  expect(await ask(second.socketDirectory, "SELECT value FROM restarted")).toBe(1);
  await second.leave();
  expect(readPidFile(clusterDirectory)).toBeUndefined();
  expect(await ask((await enter()).socketDirectory, "SELECT value FROM restarted")).toBe(1);
});

test("commands that start together after a kill in mid-init share one server, in a long and odd path", async () => {
  const directory = join(root, `it's "odd", $HOME: é ${"long".repeat(30)}`);
  const victim = command(directory);
  await until(() => fs.existsSync(directory) && fs.readdirSync(directory).some((name) => name.includes("initdb")));
  await victim.signalGroup("SIGKILL");
  expect(fs.existsSync(join(directory, "postgres"))).toBe(false);

  const members = [1, 2, 3].map(() => command(directory));
  const sockets = await Promise.all(members.map((member) => member.joined));
  const starts = await Promise.all(sockets.map((socket) => ask(socket, "SELECT pg_postmaster_start_time()::text")));
  expect(new Set(starts).size).toBe(1);
  expect(sockets.map((socket) => modeOf(dirname(socket)))).toEqual([0o700, 0o700, 0o700]);

  expect(await Promise.all(members.map((member) => member.signalGroup("SIGTERM")))).toEqual([0, 0, 0]);
  expect(readPidFile(join(directory, "postgres"))).toBeUndefined();
  expect(sockets.filter((socket) => fs.existsSync(dirname(socket)))).toEqual([]);
  expect(fs.readdirSync(directory).sort()).toEqual(["postgres", "postgres-run"]);
});

test("a killed member does not count", async () => {
  const victim = command();
  await victim.joined;
  const pid = postmasterPid();
  await victim.signalGroup("SIGKILL");
  const survivor = await enter();
  expect(postmasterPid()).toBe(pid);
  await survivor.leave();
  expect(readPidFile(clusterDirectory)).toBeUndefined();
});

test("neither the starter's PG variables nor its Ctrl-C reach the server", async () => {
  const starter = command(dataDirectory, { PGPORT: "6001", PGDATESTYLE: "German", PGDATA: "/nowhere" });
  await starter.joined;
  const pid = postmasterPid();
  const { socketDirectory } = await enter();
  expect(await starter.signalGroup("SIGINT")).toBe(0);
  expect(
    await ask(
      socketDirectory,
      "SELECT count(*)::int FROM pg_settings WHERE source LIKE 'env%' AND name != 'max_stack_depth'",
    ),
  ).toBe(0);
  expect(postmasterPid()).toBe(pid);
});

test("a killed server is restarted with one warning and its data, once its busy backend has ended", async () => {
  const [first, second] = [await enter(), await enter()];
  await ask(first.socketDirectory, "CREATE TABLE killed AS SELECT 2 AS value");
  const spin = "DO $$ BEGIN WHILE clock_timestamp() < now() + '1.5 s' LOOP END LOOP; END $$";
  const busy = ask(first.socketDirectory, spin).catch(() => {});
  const spinning = "SELECT count(*)::int FROM pg_stat_activity WHERE query LIKE 'DO%'";
  await until(async () => (await ask(first.socketDirectory, spinning)) === 1);
  process.kill(postmasterPid(), "SIGKILL");
  await until(() => first.lines.length + second.lines.length > 0);
  await busy;
  expect(await ask(second.socketDirectory, "SELECT value FROM killed")).toBe(2);
  await Promise.all([first.leave(), second.leave()]);
  expect([...first.lines, ...second.lines]).toMatchObject([{ level: 40 }]);
});

test.each(["dead", "reused", "zombie"])("data survives kill -9 of everything, leaving a %s pid", async (kind) => {
  const victim = command();
  await ask(await victim.joined, `CREATE TABLE ${kind} AS SELECT 3 AS value`);
  await victim.signalGroup("SIGKILL");
  process.kill(postmasterPid(), "SIGKILL");
  await until(async () => !(await socketAnswers(clusterDirectory)));

  // Run as the server's account, since PostgreSQL itself sees through another account's process.
  const { uid, gid } = fs.statSync(clusterDirectory);
  const script = `true & echo ${kind === "zombie" ? "$!" : "$$"}; exec sleep 60`;
  const bystander = Bun.spawn(["/bin/sh", "-c", script], { cwd: "/", ...(process.getuid?.() === 0 && { uid, gid }) });
  cleanups.push(() => bystander.kill());
  const heir = new TextDecoder().decode((await bystander.stdout.getReader().read()).value).trim();
  for (const name of kind === "dead" ? [] : ["postmaster.pid", ".s.PGSQL.5432.lock"]) {
    const file = join(clusterDirectory, name);
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/^\d+/, heir));
  }

  const cluster = await enter();
  expect(await ask(cluster.socketDirectory, `SELECT value FROM ${kind}`)).toBe(3);
  await cluster.leave();
  expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
});

test("an overgrown server log is emptied", async () => {
  await enter();
  const logFile = join(dataDirectory, "postgres-run", "server.log");
  fs.truncateSync(logFile, 20_000_000);
  await until(() => fs.statSync(logFile).size < 10_000);
});

test("a failed start names its cause and leaves no member behind", async () => {
  expect(await refusal(enter(dataDirectory, { work_mem: "plenty" }))).toContain('"work_mem": "plenty"');
  await (await enter()).leave();
  expect(readPidFile(clusterDirectory)).toBeUndefined();
});

test("a cluster of another version, a stranger's files and an unusable path are refused", async () => {
  const directory = join(root, "foreign");
  const notes = join(directory, "postgres", "notes.txt");
  fs.mkdirSync(dirname(notes), { recursive: true });
  fs.writeFileSync(notes, "mine");
  expect(await refusal(enter(directory))).toContain("is not a PostgreSQL cluster");
  fs.writeFileSync(join(directory, "postgres", "PG_VERSION"), "99\n");
  expect(await refusal(enter(directory))).toContain("made by PostgreSQL 99");
  expect(await refusal(enter(notes))).toContain("WALLET_DATA_DIR");
  expect(fs.readFileSync(notes, "utf8")).toBe("mine");
});
