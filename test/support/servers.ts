import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openPool } from "../../src/store/connection.ts";
import { findPostgres } from "../../src/store/embedded/binaries.ts";
import { initCluster } from "../../src/store/embedded/initdb.ts";
import { createOwnedDirectory, runAsOwner } from "../../src/store/embedded/owner.ts";
import { startServer, stopServer } from "../../src/store/embedded/server.ts";
import { afterTest } from "./cleanup.ts";
import { ROOT, spawnProcess } from "./commands.ts";
import { freePort, recordingLog } from "./tools.ts";

const binDirectory = () => findPostgres({ mayInstall: true, log: recordingLog().log });

export function ownedDirectory() {
  const directory = createOwnedDirectory(join(tmpdir(), "wallet-server-"));
  afterTest(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

async function serve(cluster) {
  const port = `${freePort()}`;
  const settings = { listen_addresses: "127.0.0.1", port, fsync: "off", shared_buffers: "16MB" };
  await startServer(cluster, { logFile: join(ownedDirectory(), "log"), settings });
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
  return { ...cluster, port, tool, connect, provision };
}

export const PASSWORDS = { WALLET_WRITER_PASSWORD: "writer-secret", WALLET_API_READER_PASSWORD: "reader-secret" };

/** A PostgreSQL of the test's own on a loopback port, which asks every role but `postgres` for its password. */
export async function startPostgres() {
  const cluster = { directory: join(ownedDirectory(), "data"), binDirectory: await binDirectory() };
  await initCluster(cluster);
  const rules = [
    "all postgres 127.0.0.1/32 trust",
    "replication postgres 127.0.0.1/32 trust",
    "all all 127.0.0.1/32 scram-sha-256",
  ];
  writeFileSync(join(cluster.directory, "pg_hba.conf"), rules.map((rule) => `host ${rule}\n`).join(""));
  const server = await serve(cluster);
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
