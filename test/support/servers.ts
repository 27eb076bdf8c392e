import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findPostgres } from "../../src/embedded-postgres/binaries.ts";
import { initCluster } from "../../src/embedded-postgres/initdb.ts";
import { borrowedAccount, createOwnedDirectory, runAsOwner } from "../../src/embedded-postgres/owner.ts";
import { startServer, stopServer } from "../../src/embedded-postgres/server.ts";
import { openPool } from "../../src/store/connection.ts";
import { afterTest } from "./cleanup.ts";
import { ROOT, spawnProcess } from "./commands.ts";
import { freePort, recordingLog } from "./tools.ts";

const binDirectory = () => findPostgres({ mayInstall: true, log: recordingLog().log });

export function ownedDirectory() {
  const directory = createOwnedDirectory(join(tmpdir(), "wallet-server-"));
  afterTest(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

async function serve(cluster, more = {}) {
  const port = `${freePort()}`;
  const settings = { listen_addresses: "127.0.0.1", port, fsync: "off", shared_buffers: "16MB", ...more };
  const logFile = join(ownedDirectory(), "log");
  await startServer(cluster, { logFile, settings });
  afterTest(() => stopServer(cluster.directory));
  const tool = (name, args, env = {}) =>
    spawnProcess([join(cluster.binDirectory, name), ...args], {
      PGHOST: "127.0.0.1",
      PGPORT: port,
      PGUSER: "postgres",
      ...env,
    }).finished();
  const connect = (user, password = undefined, database = "wallet") => {
    const sql = openPool({ host: "127.0.0.1", port: Number(port), database, user, password }, { max: 1, session: {} });
    afterTest(() => sql.end({ timeout: 0 }));
    return sql;
  };
  const provision = (env, database = "wallet") =>
    tool("psql", ["-d", database, "-f", join(ROOT, "sql/provision.sql")], env);
  return { ...cluster, port, logFile, tool, connect, provision };
}

export const PASSWORDS = { WALLET_WRITER_PASSWORD: "writer-secret", WALLET_API_READER_PASSWORD: "reader-secret" };

/** A PostgreSQL of the test's own on a loopback port, which asks every role but `postgres` for its password. */
export async function startPostgres({ programs = undefined, settings = {} } = {}) {
  const cluster = { directory: join(ownedDirectory(), "data"), binDirectory: programs ?? (await binDirectory()) };
  await initCluster(cluster);
  const rules = [
    "all postgres 127.0.0.1/32 trust",
    "replication postgres 127.0.0.1/32 trust",
    "all all 127.0.0.1/32 scram-sha-256",
  ];
  writeFileSync(join(cluster.directory, "pg_hba.conf"), rules.map((rule) => `host ${rule}\n`).join(""));
  const server = await serve(cluster, settings);
  await server.tool("createdb", ["wallet"]);
  return server;
}

export async function startStandby(primary) {
  const cluster = { directory: ownedDirectory(), binDirectory: primary.binDirectory };
  await runAsOwner(cluster, "pg_basebackup", [
    "-h",
    "127.0.0.1",
    "-p",
    primary.port,
    "-U",
    "postgres",
    "-R",
    "-c",
    "fast",
  ]);
  return serve(cluster);
}

export const PGBOUNCER = Bun.which("pgbouncer", { PATH: `${process.env.PATH}:/usr/sbin` });

/** PgBouncer in front of a provisioned server, with its default settings but for these lines. */
export async function startPgBouncer(server, lines = []) {
  const [directory, port] = [ownedDirectory(), `${freePort()}`];
  const write = (name, text) => writeFileSync(join(directory, name), text.join("\n"), { mode: 0o644 });
  write("users", [
    `"wallet_writer" "${PASSWORDS.WALLET_WRITER_PASSWORD}"`,
    `"wallet_api_reader" "${PASSWORDS.WALLET_API_READER_PASSWORD}"`,
  ]);
  write("pgbouncer.ini", [
    "[databases]",
    `wallet = host=127.0.0.1 port=${server.port}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_file = users",
    ...lines,
  ]);
  const pooler = spawnProcess([PGBOUNCER, "pgbouncer.ini"], {}, { cwd: directory, ...borrowedAccount() });
  await pooler.waitFor(/process up/);
  return { port, ...pooler };
}
