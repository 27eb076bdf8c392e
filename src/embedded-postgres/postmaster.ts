import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { SOCKET_NAME, socketAnswers } from "./socket.ts";

/** What postmaster.pid says. The process it names may be long gone. */
export interface PidFile {
  pid: number;
  socketDirectory: string;
  isReady: boolean;
}

function readIfPresent(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export function readPidFile(directory: string): PidFile | undefined {
  const lines = readIfPresent(join(directory, "postmaster.pid"))?.split("\n");
  return lines && { pid: Number(lines[0]), socketDirectory: lines[4] ?? "", isReady: lines[7]?.trim() === "ready" };
}

/** A setting that marks the server's command line, which tells it from a zombie and from any heir to its pid. */
export function identitySetting(directory: string): string {
  const { dev, ino } = statSync(directory, { bigint: true });
  return `cluster_name=wallet-${dev}-${ino}`;
}

export function isPostmasterOf(directory: string, pid: number): boolean {
  const commandLine =
    process.platform === "linux"
      ? readIfPresent(`/proc/${pid}/cmdline`)
      : spawnSync("/bin/ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" }).stdout;
  return commandLine?.split(/[\0\s]/).includes(identitySetting(directory)) ?? false;
}

/** The socket vouches for a server whose process we cannot see, as in another container on the same volume. */
export async function isRunning(directory: string): Promise<boolean> {
  const pidFile = readPidFile(directory);
  return pidFile !== undefined && (isPostmasterOf(directory, pidFile.pid) || (await socketAnswers(directory)));
}

/**
 * Clears what a killed server left, as PostgreSQL takes a zombie or a reused pid for a live server.
 * Its check of shared memory still keeps a new server out while a backend of the old one lives.
 */
export function removeStaleLockFiles(directory: string): void {
  // A server started by hand has its socket elsewhere. Whether that one lives is for PostgreSQL to judge.
  const socketDirectory = readPidFile(directory)?.socketDirectory ?? "";
  if (socketDirectory !== "" && socketDirectory !== ".") return;
  for (const name of ["postmaster.pid", `${SOCKET_NAME}.lock`]) rmSync(join(directory, name), { force: true });
}
