import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { joinCluster } from "../../src/embedded-postgres/cluster.ts";
import { createLogger } from "../../src/runtime/log.ts";
import { type DatabaseAddress, openPool, type Pool } from "../../src/store/connection.ts";
import { migrate } from "../../src/store/migrate.ts";
import { provisionDatabase, ROLE_NAMES } from "../../src/store/roles.ts";

export interface BenchDatabase extends AsyncDisposable {
  name: string;
  socketDirectory: string;
  /** A superuser's connection. */
  sql: Pool;
  writer: DatabaseAddress;
  env: Record<string, string>;
  /** Every table with its indexes, as the load left them. */
  bytes(): Promise<number>;
}

export interface BenchCluster extends AsyncDisposable {
  createDatabase(options?: { migrated?: boolean }): Promise<BenchDatabase>;
}

/** One server for every contender, with the embedded database's settings: fsync and synchronous commit are on. */
export async function startCluster(): Promise<BenchCluster> {
  const dataDirectory = mkdtempSync(join(tmpdir(), "wallet-bench-"));
  const { socketDirectory, leave } = await joinCluster({
    dataDirectory,
    mayInstall: true,
    log: createLogger("warn", process.stderr),
  });
  const superuser = { path: join(socketDirectory, ".s.PGSQL.5432"), user: "postgres" };
  const admin = openPool({ ...superuser, database: "postgres" }, { max: 1, session: {} });
  let databases = 0;

  async function createDatabase({ migrated = true } = {}): Promise<BenchDatabase> {
    const name = `bench_${++databases}`;
    const writer = { ...superuser, database: name, user: ROLE_NAMES.writer };
    await provisionDatabase(superuser, name);
    if (migrated) await migrate(writer);
    // No contender pays for the dirty pages of the one before.
    await admin`checkpoint`;
    const sql = openPool({ ...superuser, database: name }, { max: 1, session: { work_mem: "256MB" } });
    const url = (user: string): string => `postgres://${user}@localhost:5432/${name}?host=${socketDirectory}`;
    return {
      name,
      socketDirectory,
      sql,
      writer,
      env: { INDEXER_DATABASE_URL: url(ROLE_NAMES.writer), API_DATABASE_URL: url(ROLE_NAMES.reader) },
      async bytes() {
        const [{ bytes }] =
          await sql`select sum(pg_total_relation_size(relid))::float8 as bytes from pg_stat_user_tables`;
        return bytes;
      },
      async [Symbol.asyncDispose]() {
        await sql.end();
        await admin`drop database ${admin(name)} with (force)`;
      },
    };
  }

  return {
    createDatabase,
    async [Symbol.asyncDispose]() {
      await admin.end();
      await leave();
      rmSync(dataDirectory, { recursive: true, force: true });
    },
  };
}
