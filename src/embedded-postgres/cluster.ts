import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { FatalError, messageOf } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";
import { findPostgres } from "./binaries.ts";
import { initCluster, majorVersionOf } from "./initdb.ts";
import { exclusively, type Lock, tryLock, waitForLock } from "./locks.ts";
import type { Cluster } from "./owner.ts";
import { isRunning } from "./postmaster.ts";
import { type ServerOptions, startServer, stopServer, trimServerLog } from "./server.ts";
import { openSocketDirectory, type SocketDirectory } from "./socket.ts";
import { startWatchdog } from "./watchdog.ts";

export interface EmbeddedOptions {
  dataDirectory: string;
  mayInstall: boolean;
  log: Logger;
  /** Extra `-c` settings. They apply only when this command is the one that starts the server. */
  serverSettings?: Record<string, string>;
}

export interface EmbeddedCluster {
  /** The port is 5432 and the superuser "postgres", with trust authentication, on this unix socket only. */
  socketDirectory: string;
  /** The last member to leave stops the server. */
  leave(): Promise<void>;
}

interface Layout {
  clusterDirectory: string;
  runDirectory: string;
  /** Held exclusively to join, leave, start or stop. */
  controlLock: string;
  /** Shared by all members, so whoever can take it exclusively knows that none is left. */
  membersLock: string;
  logFile: string;
}

function layoutOf(dataDirectory: string): Layout {
  const runDirectory = resolve(dataDirectory, "postgres-run");
  return {
    clusterDirectory: resolve(dataDirectory, "postgres"),
    runDirectory,
    controlLock: join(runDirectory, "control.lock"),
    membersLock: join(runDirectory, "members.lock"),
    logFile: join(runDirectory, "server.log"),
  };
}

export function hasCluster(dataDirectory: string): boolean {
  return majorVersionOf(layoutOf(dataDirectory).clusterDirectory) !== undefined;
}

/** Joins the PostgreSQL in `<dataDirectory>/postgres`, creating and starting it as needed. */
export async function joinCluster(options: EmbeddedOptions): Promise<EmbeddedCluster> {
  const layout = layoutOf(options.dataDirectory);
  try {
    mkdirSync(layout.runDirectory, { recursive: true, mode: 0o700 });
    return await exclusively(layout.controlLock, () => enter(layout, options));
  } catch (error) {
    if (error instanceof FatalError) throw error;
    throw new FatalError(
      `Cannot keep the embedded PostgreSQL in ${options.dataDirectory} (WALLET_DATA_DIR): ${messageOf(error)}`,
      { cause: error },
    );
  }
}

async function enter(layout: Layout, options: EmbeddedOptions): Promise<EmbeddedCluster> {
  const cluster = await findOrCreateCluster(layout.clusterDirectory, options);
  const server: ServerOptions = { logFile: layout.logFile, settings: options.serverSettings };
  const socketDirectory: SocketDirectory = openSocketDirectory(cluster.directory);
  let membership: Lock;
  try {
    await startServer(cluster, server);
    membership = await waitForLock(layout.membersLock, "shared");
  } catch (error) {
    socketDirectory.release();
    throw error;
  }
  const watchdog = startWatchdog(() => keepRunning(layout, cluster, server, options.log), options.log);

  async function leave(): Promise<void> {
    await watchdog.stop();
    socketDirectory.release();
    membership.release();
    await exclusively(layout.controlLock, () => stopIfDeserted(layout));
  }

  let leaving: Promise<void> | undefined;
  return { socketDirectory: socketDirectory.path, leave: () => (leaving ??= leave()) };
}

async function findOrCreateCluster(directory: string, { mayInstall, log }: EmbeddedOptions): Promise<Cluster> {
  const major = majorVersionOf(directory);
  const cluster: Cluster = { directory, binDirectory: await findPostgres({ major, mayInstall, log }) };
  if (major === undefined) {
    log.info(`Creating the embedded PostgreSQL in ${directory}`);
    await initCluster(cluster);
  }
  return cluster;
}

async function keepRunning(layout: Layout, cluster: Cluster, server: ServerOptions, log: Logger): Promise<void> {
  trimServerLog(layout.logFile);
  if (await isRunning(cluster.directory)) return;
  await exclusively(layout.controlLock, async () => {
    // Another member's watchdog may have been quicker.
    if (await isRunning(cluster.directory)) return;
    await startServer(cluster, server);
    log.warn(`The embedded PostgreSQL had died and was restarted; its last log is ${layout.logFile}.old`);
  });
}

async function stopIfDeserted(layout: Layout): Promise<void> {
  const nobodyElse = tryLock(layout.membersLock, "exclusive");
  if (!nobodyElse) return;
  nobodyElse.release();
  await stopServer(layout.clusterDirectory);
}
