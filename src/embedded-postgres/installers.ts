import { spawnSync } from "node:child_process";
import { OLDEST_MAJOR } from "./installations.ts";
import type { Machine } from "./machine.ts";

/** One way to install PostgreSQL. */
export interface Installer {
  /** The command as a person would type it. */
  summary: string;
  /** For /bin/sh. */
  script: string;
  needsSudo: boolean;
}

const BREW_MAJOR = 17;
const CREATECLUSTER_DIRECTORY = "/etc/postgresql-common/createcluster.d";

/** The installers this machine has, in order of preference. Without `major`, any supported version will do. */
export function listInstallers(machine: Machine, major: number | undefined): Installer[] {
  const has = (program: string): boolean => Bun.which(program, { PATH: machine.path }) !== null;
  const installers: Installer[] = [];
  if (has("apt-get") && (major !== undefined || !aptIsTooOld(machine))) installers.push(apt(machine, major));
  for (const program of ["micromamba", "conda"]) if (has(program)) installers.push(conda(program, machine, major));
  // Homebrew refuses to run as root.
  if (has("brew") && !machine.isRoot) installers.push(brew(major));
  return installers;
}

function aptIsTooOld(machine: Machine): boolean {
  const env = { PATH: machine.path, LC_ALL: "C" };
  const { stdout } = spawnSync("/bin/sh", ["-c", "apt-cache depends postgresql"], { env, encoding: "utf8" });
  return Number(/Depends: postgresql-(\d+)/.exec(stdout)?.[1]) < OLDEST_MAJOR;
}

function apt(machine: Machine, major: number | undefined): Installer {
  const name = major === undefined ? "postgresql" : `postgresql-${major}`;
  const dropIn = `${CREATECLUSTER_DIRECTORY}/blurt-wallet-indexer.conf`;
  const script = [
    // For the length of the install, tell the package not to create and start a system cluster.
    `trap 'rm -f ${dropIn}' EXIT`,
    "trap 'exit 1' HUP INT TERM",
    `mkdir -p ${CREATECLUSTER_DIRECTORY}`,
    `echo 'create_main_cluster = false' | tee ${dropIn} >/dev/null`,
    // One broken package source fails the update, yet rarely the install.
    "apt-get update",
    `DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${name}`,
  ].join("\n");
  return { summary: `${machine.isRoot ? "" : "sudo "}apt-get install ${name}`, script, needsSudo: !machine.isRoot };
}

function conda(program: string, machine: Machine, major: number | undefined): Installer {
  const prefix = `'${machine.condaPrefix.replaceAll("'", "'\\''")}'`;
  const version = major === undefined ? `>=${OLDEST_MAJOR}` : `=${major}`;
  const command = `${program} create -y -p ${prefix} --override-channels -c conda-forge 'postgresql${version}'`;
  return { summary: command, script: command, needsSudo: false };
}

function brew(major: number | undefined): Installer {
  const command = `brew install postgresql@${major ?? BREW_MAJOR}`;
  return { summary: command, script: command, needsSudo: false };
}
