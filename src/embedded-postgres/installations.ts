import { spawnSync } from "node:child_process";
import { existsSync, globSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Machine } from "./machine.ts";
import { borrowedAccount, SERVER_ENVIRONMENT } from "./owner.ts";

export const OLDEST_MAJOR = 15;

export interface Installation {
  binDirectory: string;
  major: number;
}

/** The machine's usable servers, best first: those on the PATH in its order, then the others from the newest. */
export function listInstallations(machine: Machine): Installation[] {
  const offPath = [
    ...machine.packageDirectories.flatMap((pattern) => globSync(pattern)),
    join(machine.condaPrefix, "bin"),
  ];
  const onPath = serverDirectories(machine.path.split(delimiter).filter((entry) => entry !== ""));
  const others = serverDirectories(offPath).filter((directory) => !onPath.includes(directory));
  return [...inspect(onPath), ...inspect(others).sort((a, b) => b.major - a.major)];
}

/** Follows links, since a PATH may hold a link to `postgres` and none to its `initdb`. */
function serverDirectories(directories: string[]): string[] {
  const real = directories
    .map((directory) => join(directory, "postgres"))
    .filter((program) => existsSync(program))
    .map((program) => dirname(realpathSync(program)));
  return [...new Set(real)].filter((directory) => existsSync(join(directory, "initdb")));
}

/** Asks as the account that would run the server, which rules out programs beyond its reach. */
function inspect(binDirectories: string[]): Installation[] {
  const options = { ...borrowedAccount(), cwd: "/", env: SERVER_ENVIRONMENT, encoding: "utf8" } as const;
  return binDirectories.flatMap((binDirectory) => {
    const { stdout } = spawnSync(join(binDirectory, "postgres"), ["--version"], options);
    const major = Number(/\(PostgreSQL\) (\d+)/.exec(stdout ?? "")?.[1]);
    return major >= OLDEST_MAJOR ? [{ binDirectory, major }] : [];
  });
}
