import { join, resolve } from "node:path";
import { externalDatabase } from "../config/database.ts";
import type { DatabaseAddress } from "../store/connection.ts";
import { joinCluster } from "../store/embedded/cluster.ts";
import { migrate } from "../store/migrate.ts";
import { type DatabaseRole, provisionDatabase, ROLE_NAMES } from "../store/roles.ts";
import type { Context } from "./context.ts";

const EMBEDDED_DATABASE = "wallet";

export type Database<Role extends DatabaseRole> = Record<Role, DatabaseAddress> & AsyncDisposable;

/** The database that the settings name, or else the embedded one. */
export async function openDatabase<Role extends DatabaseRole>(
  context: Context,
  roles: Role[],
  { mayInstall = false } = {},
): Promise<Database<Role>> {
  const addresses = roles.map((role) => [role, externalDatabase(context.settings, role)] as const);
  if (addresses.some(([, address]) => address === undefined)) {
    return openEmbedded(context, context.settings.WALLET_DATA_DIR, mayInstall);
  }
  return { ...(Object.fromEntries(addresses) as Record<Role, DatabaseAddress>), async [Symbol.asyncDispose]() {} };
}

export async function openEmbedded(
  { log }: Context,
  directory: string,
  mayInstall: boolean,
): Promise<Database<DatabaseRole>> {
  const cluster = await joinCluster({ dataDirectory: resolve(directory), mayInstall, log });
  const server = { path: join(cluster.socketDirectory, ".s.PGSQL.5432"), database: EMBEDDED_DATABASE };
  const writer = { ...server, user: ROLE_NAMES.writer };
  try {
    await provisionDatabase({ ...server, user: "postgres" }, EMBEDDED_DATABASE);
    // Here even the API may migrate, so that it can be the first command to run.
    await migrate(writer);
  } catch (error) {
    await cluster.leave();
    throw error;
  }
  return { writer, reader: { ...server, user: ROLE_NAMES.reader }, [Symbol.asyncDispose]: () => cluster.leave() };
}
