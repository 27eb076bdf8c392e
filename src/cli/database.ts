import { join, resolve } from "node:path";
import { externalDatabase } from "../config/database.ts";
import { hasCluster, joinCluster } from "../embedded-postgres/cluster.ts";
import { FatalError, PassingError } from "../runtime/errors.ts";
import { type DatabaseAddress, openPool } from "../store/connection.ts";
import { classify } from "../store/faults.ts";
import { migrate, readSchemaVersion, SCHEMA_VERSION } from "../store/migrate.ts";
import { Reader } from "../store/read/reader.ts";
import { type DatabaseRole, provisionDatabase, ROLE_NAMES } from "../store/roles.ts";
import type { Context } from "./context.ts";

const EMBEDDED_DATABASE = "wallet";

export type Database<Role extends DatabaseRole> = Record<Role, DatabaseAddress> & AsyncDisposable;

/** The database that the settings name, or else the embedded one. A command that reads sets `mustExist`. */
export async function openDatabase<Role extends DatabaseRole>(
  context: Context,
  roles: Role[],
  { mayInstall = false, mustExist = false, mayUpgrade = true } = {},
): Promise<Database<Role>> {
  const addresses = roles.map((role) => [role, externalDatabase(context.settings, role)] as const);
  if (addresses.some(([, address]) => address === undefined)) {
    const directory = context.settings.WALLET_DATA_DIR;
    if (mustExist && !hasCluster(directory)) throw new FatalError(describeAbsence(directory));
    return openEmbedded(context, directory, mayInstall, mayUpgrade);
  }
  return { ...(Object.fromEntries(addresses) as Record<Role, DatabaseAddress>), async [Symbol.asyncDispose]() {} };
}

function describeAbsence(directory: string): string {
  const demo = join(directory, "demo");
  const advice = hasCluster(demo)
    ? `to read the demo's, set WALLET_DATA_DIR=${demo}`
    : "run start or backfill first, or name another with WALLET_DATA_DIR or the database URLs";
  return `there is no database in ${resolve(directory)}: ${advice}`;
}

export async function openEmbedded(
  { log, signal, onMigration }: Context,
  directory: string,
  mayInstall: boolean,
  mayUpgrade = true,
): Promise<Database<DatabaseRole>> {
  const cluster = await joinCluster({ dataDirectory: resolve(directory), mayInstall, log });
  const server = { path: join(cluster.socketDirectory, ".s.PGSQL.5432"), database: EMBEDDED_DATABASE };
  const writer = { ...server, user: ROLE_NAMES.writer };
  try {
    await provisionDatabase({ ...server, user: "postgres" }, EMBEDDED_DATABASE);
    if (!mayUpgrade) await refuseOlder(writer);
    // Here even the API may migrate, so that it can be the first command to run.
    await migrate(writer, 0, { log, signal, onMigration });
  } catch (error) {
    await cluster.leave();
    asFatal(error);
  }
  return { writer, reader: { ...server, user: ROLE_NAMES.reader }, [Symbol.asyncDispose]: () => cluster.leave() };
}

async function refuseOlder(address: DatabaseAddress): Promise<void> {
  const sql = openPool(address, { max: 1, session: {} });
  const version = await readSchemaVersion(sql).finally(() => sql.end());
  if (version === 0 || version === SCHEMA_VERSION) return;
  throw new FatalError(
    `the database schema is version ${version}, not ${SCHEMA_VERSION}: start the indexer or run migrate, which can take minutes`,
  );
}

/** For a command that only looks: as the reader, unless only the writer's settings are given. */
export async function openReader(context: Context): Promise<{ reader: Reader } & AsyncDisposable> {
  const { settings } = context;
  const writerOnly =
    !settings.API_DATABASE_URL &&
    !settings.WALLET_API_READER_PASSWORD &&
    (settings.INDEXER_DATABASE_URL || settings.WALLET_WRITER_PASSWORD);
  const role = writerOnly ? "writer" : "reader";
  const opened = new AsyncDisposableStack();
  const database = opened.use(await openDatabase(context, [role], { mustExist: true, mayUpgrade: false }));
  const reader = opened.use(
    new Reader(database[role], { maxConnections: 1, statementTimeoutMs: settings.WALLET_API_STATEMENT_TIMEOUT_MS }),
  );
  return { reader, [Symbol.asyncDispose]: () => opened.disposeAsync() };
}

/** A command that runs once does not wait for a database. A bug is passed on as it is. */
export function asFatal(error: unknown): never {
  const fault = classify(error);
  throw fault instanceof PassingError ? new FatalError(fault.message) : fault;
}
