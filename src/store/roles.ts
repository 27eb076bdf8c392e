import { type DatabaseAddress, openPool } from "./connection.ts";
import { LOCKS } from "./locks.ts";

export const ROLE_NAMES = { writer: "wallet_writer", reader: "wallet_api_reader" } as const;
export type DatabaseRole = keyof typeof ROLE_NAMES;

/** Creates a database owned by the two roles, unless that is done. For a server that trusts its socket. */
export async function provisionDatabase(superuser: DatabaseAddress, database: string): Promise<void> {
  const cluster = openPool({ ...superuser, database: "postgres" }, { max: 1, session: {} });
  const created = openPool({ ...superuser, database }, { max: 1, session: {} });
  try {
    await cluster`select pg_advisory_lock(${LOCKS.migration}, 0)`;
    const [existing] = await cluster`select from pg_database where datname = ${database}`;
    if (!existing) await cluster`create database ${cluster(database)}`;
    const [schema] = await created<{ owner: string }[]>`
      select nspowner::regrole::text as owner from pg_namespace where nspname = 'public'`;
    // One simple query, so one transaction.
    if (schema?.owner !== ROLE_NAMES.writer) {
      await created.unsafe(await Bun.file(new URL("../../sql/roles.sql", import.meta.url)).text());
    }
  } finally {
    await Promise.all([cluster.end(), created.end()]);
  }
}
