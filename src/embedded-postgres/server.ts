import { closeSync, existsSync, openSync, readFileSync, renameSync, statSync, truncateSync } from "node:fs";
import { FatalError, messageOf } from "../runtime/errors.ts";
import { type Cluster, causeIn, spawnAsOwner } from "./owner.ts";
import { identitySetting, isPostmasterOf, isRunning, readPidFile, removeStaleLockFiles } from "./postmaster.ts";

export interface ServerOptions {
  logFile: string;
  settings?: Record<string, string>;
}

const DEFAULT_SETTINGS: Record<string, string> = {
  listen_addresses: "",
  port: "5432",
  // Relative to the data directory, so its path may have any length and any characters.
  unix_socket_directories: ".",
  unix_socket_permissions: "0700",
  shared_buffers: "256MB",
  max_wal_size: "4GB",
  max_connections: "100",
  jit: "off",
};

const POLL_MS = 20;
const ORPHAN_PATIENCE_MS = 30_000;
const STOP_PATIENCE_MS = 120_000;
const MAX_LOG_BYTES = 8 * 1024 * 1024;

/** Returns once the cluster accepts connections, starting a server unless one runs. Crash recovery has no deadline. */
export async function startServer(cluster: Cluster, options: ServerOptions): Promise<void> {
  // A server found half started or half stopped is left to finish.
  while (await isRunning(cluster.directory)) {
    if (readPidFile(cluster.directory)?.isReady) return;
    await Bun.sleep(POLL_MS);
  }
  if (existsSync(options.logFile)) renameSync(options.logFile, `${options.logFile}.old`);
  const deadline = Date.now() + ORPHAN_PATIENCE_MS;
  for (;;) {
    removeStaleLockFiles(cluster.directory);
    const failure = await launch(cluster, options);
    if (failure === undefined) return;
    // A command killed just after its own launch left a server that got in first.
    if (await isRunning(cluster.directory)) return startServer(cluster, options);
    // The backends of a killed server finish their statements before they notice.
    if (!failure.includes("pre-existing shared memory block") || Date.now() > deadline) {
      throw new FatalError(`The embedded PostgreSQL did not start: ${failure} (see ${options.logFile})`);
    }
    await Bun.sleep(10 * POLL_MS);
  }
}

/** Returns why the server ended, or undefined once it is ready. */
async function launch(cluster: Cluster, { logFile, settings }: ServerOptions): Promise<string | undefined> {
  const assignments = Object.entries({ ...DEFAULT_SETTINGS, ...settings }).map(([name, value]) => `${name}=${value}`);
  const args = [...assignments, identitySetting(cluster.directory)].flatMap((assignment) => ["-c", assignment]);
  const output = openSync(logFile, "a", 0o600);
  try {
    truncateSync(logFile);
    // Detached, so that Ctrl-C reaches only the commands, which need the server to drain.
    const server = spawnAsOwner(cluster, "postgres", args, { output, detached: true });
    let failure: string | undefined;
    server.unref();
    server.on("error", (error) => {
      failure = messageOf(error);
    });
    server.on("exit", (status, signal) => {
      failure = `ended with ${signal ?? status}`;
    });
    while (failure === undefined) {
      const pidFile = readPidFile(cluster.directory);
      if (pidFile?.isReady && pidFile.pid === server.pid) return undefined;
      await Bun.sleep(POLL_MS);
    }
    return causeIn(readFileSync(logFile, "utf8")) ?? failure;
  } finally {
    closeSync(output);
  }
}

/** Asks for a fast shutdown and waits for it. Does nothing where no server of ours runs. */
export async function stopServer(directory: string): Promise<void> {
  const pid = readPidFile(directory)?.pid;
  if (pid === undefined || !isPostmasterOf(directory, pid)) return;
  try {
    process.kill(pid, "SIGINT");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
  const deadline = Date.now() + STOP_PATIENCE_MS;
  while (isPostmasterOf(directory, pid)) {
    if (Date.now() > deadline) throw new FatalError(`The embedded PostgreSQL (pid ${pid}) is still shutting down`);
    await Bun.sleep(POLL_MS);
  }
}

/** The server appends, so it carries on at the start of the emptied file. */
export function trimServerLog(logFile: string): void {
  if ((statSync(logFile, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) truncateSync(logFile);
}
