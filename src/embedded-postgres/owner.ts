import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, closeSync, mkdtempSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { FatalError } from "../runtime/errors.ts";

/** A PostgreSQL data directory (an absolute path) and the programs of its major version. */
export interface Cluster {
  binDirectory: string;
  directory: string;
}

export interface Account {
  uid: number;
  gid: number;
}

/** All that PostgreSQL's programs see, so that the user's PG* variables and locale have no say. */
export const SERVER_ENVIRONMENT: Record<string, string> = { PATH: "/usr/bin:/bin", LC_ALL: "C", TZ: "UTC" };

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** PostgreSQL refuses to run as root, which therefore borrows an account. Everyone else needs none. */
export function borrowedAccount(): Account | undefined {
  if (!isRoot()) return undefined;
  for (const name of ["postgres", "nobody"]) {
    const [uid, gid] = ["-u", "-g"].map((flag) =>
      Number(spawnSync("id", [flag, name], { env: SERVER_ENVIRONMENT, encoding: "utf8" }).stdout),
    );
    if (uid && gid) return { uid, gid };
  }
  throw new FatalError('PostgreSQL cannot run as root: create a user named "postgres", or run this as another user');
}

/** Creates `<prefix>XXXXXX`, private to the account that will run the server. */
export function createOwnedDirectory(prefix: string): string {
  const account = borrowedAccount();
  const directory = mkdtempSync(prefix);
  if (account) chownSync(directory, account.uid, account.gid);
  return directory;
}

function ownerOf(directory: string): Account {
  const { uid, gid } = statSync(directory);
  if (uid === 0) {
    throw new FatalError(`${directory} belongs to root, as whom PostgreSQL cannot run: chown -R it to another user`);
  }
  return { uid, gid };
}

/**
 * Starts `program -D <directory> ...args` as the directory's owner.
 * That account may be unable to walk to the directory (under /root, say), so root opens it and hands over the
 * descriptor. No permission has to be loosened.
 */
export function spawnAsOwner(
  cluster: Cluster,
  program: string,
  args: string[],
  options: { output: number | "pipe"; detached: boolean },
): ChildProcess {
  const owner = isRoot() ? ownerOf(cluster.directory) : undefined;
  const handedOver = owner && process.platform === "linux" ? [openSync(cluster.directory, "r")] : [];
  const path = handedOver.length > 0 ? "/proc/self/fd/3" : cluster.directory;
  try {
    return spawn(join(cluster.binDirectory, program), ["-D", path, ...args], {
      ...owner,
      cwd: "/",
      env: SERVER_ENVIRONMENT,
      detached: options.detached,
      stdio: ["ignore", options.output, options.output, ...handedOver],
    });
  } finally {
    for (const descriptor of handedOver) closeSync(descriptor);
  }
}

/** Runs a program that takes `-D`, such as initdb or pg_basebackup, to its end. */
export async function runAsOwner(cluster: Cluster, program: string, args: string[]): Promise<void> {
  const child = spawnAsOwner(cluster, program, args, { output: "pipe", detached: false });
  let errors = "";
  child.stdout?.resume();
  child.stderr?.on("data", (chunk: Buffer) => {
    errors += chunk;
  });
  const [status, signal] = await once(child, "close");
  if (status !== 0) throw new FatalError(`${program} failed: ${causeIn(errors) ?? `ended with ${signal ?? status}`}`);
}

/** The line of a PostgreSQL program's output that best says why it failed. */
export function causeIn(output: string): string | undefined {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  // A client that knocks too early is logged as FATAL too.
  const cause = lines.find((line) => /(FATAL|PANIC|error): (?! ?the database system is)/.test(line)) ?? lines.at(-1);
  return cause?.replace(/^.*?(FATAL|PANIC|error): +/, "").trim();
}
