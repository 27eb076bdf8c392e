import { readdirSync } from "node:fs";
import { join } from "node:path";
import Postgrator from "postgrator";
import { FatalError } from "../runtime/errors.ts";
import { createLogger, type Logger } from "../runtime/log.ts";
import { unlessAborted } from "../runtime/waiting.ts";
import { type DatabaseAddress, hasSqlState, openPool, type Queryable } from "./connection.ts";
import { LOCKS } from "./locks.ts";
import { LOCK_NOT_AVAILABLE, Session } from "./session.ts";

const DIRECTORY = join(import.meta.dir, "../../sql/migrations");
const UNDEFINED_TABLE = "42P01";
const DEPENDENT_OBJECTS = "2BP01";
const TOO_MANY_CONNECTIONS = "53300";

export const SCHEMA_VERSION: number = Math.max(...readdirSync(DIRECTORY).map((file) => Number.parseInt(file, 10)));

/** The migration that copies every event. */
const REWRITE_VERSION = 5;

export type MigrationState = "waiting" | "migrating" | "done" | "failed";
export type MigrationListener = (state: MigrationState) => void;

interface MigrationOptions {
  log?: Logger;
  signal?: AbortSignal;
  /** Told when a wait for another process or a migration begins, and how the call ends. */
  onMigration?: MigrationListener;
}

/**
 * Applies the missing migrations, all or none, and returns their number. They may take any time: `timeoutMs` limits
 * only how long the server may show no sign of working on them, and 0 sets no limit.
 */
export async function migrate(
  address: DatabaseAddress,
  timeoutMs = 0,
  options: MigrationOptions = {},
): Promise<number> {
  const { log = createLogger("info", process.stderr), signal = new AbortController().signal } = options;
  const { onMigration = () => {} } = options;
  try {
    const applied = await migrateInTurn(address, timeoutMs, { log, signal, onMigration });
    onMigration("done");
    return applied;
  } catch (error) {
    onMigration("failed");
    throw error;
  }
}

async function migrateInTurn(
  address: DatabaseAddress,
  timeoutMs: number,
  { log, signal, onMigration }: Required<MigrationOptions>,
): Promise<number> {
  await using session = new Session(address, timeoutMs);
  for (let tries = 0; ; tries++) {
    let locked = false;
    using watch = new DisposableStack();
    try {
      const applied = session.run(async (sql, extendDeadline) => {
        await sql`begin`;
        const [{ free }] = await sql<
          [{ free: boolean }]
        >`select pg_try_advisory_xact_lock(${LOCKS.migration}, 0) as free`;
        if (!free) {
          onMigration("waiting");
          await sql`select pg_advisory_xact_lock(${LOCKS.migration}, 0)`;
        }
        locked = true;
        const [backend] = await sql<[{ pid: number }]>`select pg_backend_pid() as pid`;
        if (timeoutMs > 0) watch.use(watchBackend(address, backend.pid, timeoutMs, extendDeadline));
        return applyMissing(sql, log, onMigration);
      });
      return await unlessAborted(applied, signal);
    } catch (error) {
      if (locked || !hasSqlState(error, LOCK_NOT_AVAILABLE)) throw explain(error);
      if (tries === 0) log.info("waiting for another process to finish migrating the database");
    }
  }
}

async function applyMissing(sql: Queryable, log: Logger, onMigration: MigrationListener): Promise<number> {
  const postgrator = new Postgrator({
    driver: "pg",
    // Every character but letters and slashes is escaped, so that no folder name reads as a pattern.
    migrationPattern: `${DIRECTORY.replace(/[^\w/]/gu, "\\$&")}/*.sql`,
    schemaTable: "schema_version",
    newline: "LF",
    execQuery: async (query) => ({ rows: await sql.unsafe(query) }),
    execSqlScript: async (script) => void (await sql.unsafe(script)),
  });
  const version = refuseNewer(await postgrator.getDatabaseVersion());
  if (version < SCHEMA_VERSION) onMigration("migrating");
  const upgrading = version > 0 && version < SCHEMA_VERSION;
  if (upgrading) log.info(await describeUpgrade(sql, version));
  // The check frees the locks of a process that was killed. A server on Windows does not have it.
  await sql.unsafe(`
    set local statement_timeout = 0;
    do $$ begin set local client_connection_check_interval = '1s'; exception when invalid_parameter_value then null; end $$`);
  const applied = await postgrator.migrate(String(SCHEMA_VERSION));
  await sql`commit`;
  if (upgrading) log.info("the database is migrated");
  return applied.length;
}

async function describeUpgrade(sql: Queryable, version: number): Promise<string> {
  const upgrade = `migrating the database from schema ${version} to ${SCHEMA_VERSION}`;
  if (version >= REWRITE_VERSION) return upgrade;
  const [{ size }] = await sql<[{ size: string }]>`
    select pg_size_pretty(pg_total_relation_size('wallet_operation_events')) as size`;
  return (
    `${upgrade}: every event is copied, which takes minutes for each 10 million, and free disk for a second copy ` +
    `(about ${size}) and its write-ahead log. No history is served meanwhile. Stopping is safe, but the next run starts over`
  );
}

/** Asks on a second connection, again and again, whether this server process is running a statement. */
function watchBackend(address: DatabaseAddress, pid: number, timeoutMs: number, onBusy: () => void): Disposable {
  const pool = openPool(address, { max: 1, session: {}, queryTimeoutMs: timeoutMs });
  const timer = setInterval(() => {
    pool`select from pg_stat_activity where pid = ${pid} and state <> 'idle in transaction'`.then(
      (rows) => rows.length > 0 && onBusy(),
      // A server that has no room for the question is no reason to undo its work.
      (error) => hasSqlState(error, TOO_MANY_CONNECTIONS) && onBusy(),
    );
  }, timeoutMs / 5);
  return {
    [Symbol.dispose]() {
      clearInterval(timer);
      void pool.end({ timeout: 0 });
    },
  };
}

function explain(error: unknown): unknown {
  if (!hasSqlState(error, DEPENDENT_OBJECTS)) return error;
  const dependents = (error as { detail?: string }).detail?.replaceAll("\n", "; ");
  return new FatalError(
    `the migration replaces tables that other objects depend on, so nothing was changed: ${dependents?.replaceAll("old_events", "wallet_operation_events")}. ` +
      "Drop those objects, or have them read the view wallet_events, and migrate again",
  );
}

/** The schema's version; 0 before the first migration. Fails on one that this program is too old for. */
export async function readSchemaVersion(sql: Queryable): Promise<number> {
  try {
    const [row] = await sql<{ version: number }[]>`select max(version)::integer as version from schema_version`;
    return refuseNewer(row?.version ?? 0);
  } catch (error) {
    if (hasSqlState(error, UNDEFINED_TABLE)) return 0;
    throw error;
  }
}

export async function readMigrations(sql: Queryable): Promise<{ version: number; name: string }[]> {
  return sql<
    { version: number; name: string }[]
  >`select version::integer, name from schema_version where version > 0 order by 1`;
}

export function refuseNewer(version: number): number {
  if (version <= SCHEMA_VERSION) return version;
  throw new FatalError(
    `the database schema is version ${version}, newer than this program's ${SCHEMA_VERSION}: upgrade the program`,
  );
}
