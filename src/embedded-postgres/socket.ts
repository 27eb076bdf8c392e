import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const SOCKET_NAME = ".s.PGSQL.5432";

/** macOS allows 103 bytes, Linux 107. */
const MAX_SOCKET_PATH_BYTES = 103;

export interface SocketDirectory {
  path: string;
  release(): void;
}

/** Clients split a host at commas and colons, and people paste it into shells, so only plain paths qualify. */
function suitsClients(directory: string): boolean {
  return /^[\w./-]+$/.test(directory) && join(directory, SOCKET_NAME).length <= MAX_SOCKET_PATH_BYTES;
}

/** A path by which clients reach the socket in a cluster's directory: that directory, or a short link to it. */
export function openSocketDirectory(clusterDirectory: string): SocketDirectory {
  if (suitsClients(clusterDirectory)) return { path: clusterDirectory, release: () => {} };
  const parent = suitsClients(join(tmpdir(), "wallet-XXXXXX", "pg")) ? tmpdir() : "/tmp";
  const holder = mkdtempSync(join(parent, "wallet-"));
  const path = join(holder, "pg");
  symlinkSync(clusterDirectory, path);
  return { path, release: () => rmSync(holder, { recursive: true, force: true }) };
}

export function socketAnswers(clusterDirectory: string): Promise<boolean> {
  const directory = openSocketDirectory(clusterDirectory);
  const socket = connect(join(directory.path, SOCKET_NAME));
  return new Promise<boolean>((resolve) => {
    socket.on("connect", () => resolve(true)).on("error", () => resolve(false));
  }).finally(() => {
    socket.destroy();
    directory.release();
  });
}
