import type { NameTable } from "../../events/name-table.ts";
import type { Queryable } from "../connection.ts";

/** Changes when the database restarts, fails over or is restored: ids learned before that may now be others'. */
export function incarnation(sql: Queryable) {
  return sql`pg_postmaster_start_time()::text || 'accounts'::regclass::oid`;
}

/** The database's id for each name of a table, by index. The list only grows, so writers can share it. */
export interface KnownIds {
  ids: number[];
  incarnation?: string;
}

const idsByTable = new WeakMap<NameTable, KnownIds>();

/** Runs before the write's transaction, so that writers never wait for each other's new names. */
export async function resolveIds(sql: Queryable, table: NameTable): Promise<KnownIds> {
  const known = idsByTable.getOrInsert(table, { ids: [] });
  const start = known.ids.length;
  if (start === table.names.length) return known;
  // No name holds a space.
  const names = sql`string_to_table(${table.names.slice(start).join(" ")}, ' ')`;
  const [, [found]] = await sql.batch([
    // The anti-join keeps known names from using up ids; the order keeps two writers from a deadlock.
    sql`
      insert into accounts (name)
      select name from ${names} wanted (name)
      where (select id from accounts where accounts.name = wanted.name) is null
      order by name collate "C" on conflict do nothing`,
    sql<[Required<KnownIds>]>`
      select ${incarnation(sql)} as incarnation,
        json_agg((select id from accounts where accounts.name = wanted.name) order by place) as ids
      from ${names} with ordinality wanted (name, place)`,
  ]);
  known.incarnation ??= found.incarnation;
  if (known.incarnation !== found.incarnation) {
    forgetIds(table);
    return resolveIds(sql, table);
  }
  for (const [offset, id] of found.ids.entries()) known.ids[start + offset] = id;
  return known;
}

export function forgetIds(table: NameTable): void {
  idsByTable.delete(table);
}
