import { readdirSync } from "node:fs";
import { join } from "node:path";
import Postgrator from "postgrator";
import { FatalError } from "../runtime/errors.ts";
import { type DatabaseAddress, hasSqlState, type Queryable } from "./connection.ts";
import { LOCKS } from "./locks.ts";
import { Session } from "./session.ts";

const DIRECTORY = join(import.meta.dir, "../../sql/migrations");
const UNDEFINED_TABLE = "42P01";

export const SCHEMA_VERSION: number = Math.max(...readdirSync(DIRECTORY).map((file) => Number.parseInt(file, 10)));

/** Applies the missing migrations, all or none, and returns their number. A `timeoutMs` of 0 sets no deadline. */
export async function migrate(address: DatabaseAddress, timeoutMs = 0): Promise<number> {
  const session = new Session(address, timeoutMs);
  try {
    return await session.run(async (sql) => {
      await sql`begin`;
      await sql`select pg_advisory_xact_lock(${LOCKS.migration}, 0)`;
      const postgrator = new Postgrator({
        driver: "pg",
        // Every character but letters and slashes is escaped, so that no folder name reads as a pattern.
        migrationPattern: `${DIRECTORY.replace(/[^\w/]/gu, "\\$&")}/*.sql`,
        schemaTable: "schema_version",
        newline: "LF",
        execQuery: async (query) => ({ rows: await sql.unsafe(query) }),
        execSqlScript: async (script) => void (await sql.unsafe(script)),
      });
      refuseNewer(await postgrator.getDatabaseVersion());
      const applied = await postgrator.migrate(String(SCHEMA_VERSION));
      await sql`commit`;
      return applied.length;
    });
  } finally {
    await session.close();
  }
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
