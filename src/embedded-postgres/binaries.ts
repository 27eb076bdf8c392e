import { FatalError } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";
import { listInstallations, OLDEST_MAJOR } from "./installations.ts";
import { type Installer, listInstallers } from "./installers.ts";
import { type Machine, thisMachine } from "./machine.ts";

export interface PostgresSearch {
  /** The version of an existing cluster, which no other version can open. */
  major?: number;
  mayInstall: boolean;
  log: Logger;
}

const OTHER_SERVER = "set INDEXER_DATABASE_URL and API_DATABASE_URL to use another server";

/** The bin directory of a PostgreSQL server, installed first if the machine has none and that is allowed. */
export async function findPostgres(search: PostgresSearch, machine: Machine = thisMachine()): Promise<string> {
  const { major, mayInstall, log } = search;
  const wanted = `PostgreSQL ${major ?? `${OLDEST_MAJOR} or newer`}`;
  const find = (): string | undefined =>
    listInstallations(machine).find((found) => major === undefined || found.major === major)?.binDirectory;

  const present = find();
  if (present) return present;

  const otherMajors = [...new Set(listInstallations(machine).map((found) => found.major))];
  if (otherMajors.length > 0) {
    throw new FatalError(
      `The embedded database was made by ${wanted}, but this machine has only ${otherMajors.join(" and ")}: ` +
        `install ${wanted}, or choose another WALLET_DATA_DIR`,
    );
  }

  const installers = listInstallers(machine, major);
  for (const installer of mayInstall ? installers : []) {
    if (installer.needsSudo && !(await maySudo(installer, wanted, machine))) continue;
    log.info(`${wanted} is not installed; installing it with: ${installer.summary}`);
    const installed = (await run(installer, machine)) ? find() : undefined;
    if (installed) return installed;
    log.warn(`${installer.summary} did not provide ${wanted}`);
  }
  const advice = installers[0] ? `run \`${installers[0].summary}\`` : "install it";
  throw new FatalError(`${wanted} is not installed: ${advice}, or ${OTHER_SERVER}`);
}

async function maySudo(installer: Installer, wanted: string, machine: Machine): Promise<boolean> {
  if (Bun.which("sudo", { PATH: machine.path }) === null) return false;
  return machine.confirm(`${wanted} is not installed. Run \`${installer.summary}\`?`);
}

async function run(installer: Installer, machine: Machine): Promise<boolean> {
  // The umask keeps the programs readable by the account that root borrows for the server.
  const shell = ["/bin/sh", "-c", `umask 022\n${installer.script}`];
  const child = Bun.spawn(installer.needsSudo ? ["sudo", ...shell] : shell, {
    // Package managers need the user's proxy and mirror variables.
    env: { ...process.env, PATH: machine.path },
    // Standard output belongs to the log.
    stdio: ["ignore", 2, 2],
  });
  return (await child.exited) === 0;
}
