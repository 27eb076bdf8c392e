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
  const names = table.names.slice(start).join(" ");
  // Known names are not offered, or they would use up ids. The order keeps two writers from a deadlock.
  const [found] = await sql<[{ incarnation: string; ids: (number | null)[] }]>`
    with wanted as materialized (
      select name, place, (select id from accounts where accounts.name = given.name)
      from string_to_table(${names}, ' ') with ordinality given (name, place)
    ), added as (
      insert into accounts (name) select name from wanted where id is null order by name collate "C"
      on conflict do nothing returning id, name
    )
    select ${incarnation(sql)} as incarnation, json_agg(coalesce(wanted.id, added.id) order by place) as ids
    from wanted full join added using (name)`;
  // Another writer added some of them meanwhile.
  if (found.ids.includes(null)) return resolveIds(sql, table);
  known.incarnation ??= found.incarnation;
  if (known.incarnation !== found.incarnation) {
    forgetIds(table);
    return resolveIds(sql, table);
  }
  for (const [offset, id] of found.ids.entries()) known.ids[start + offset] = id as number;
  return known;
}

export function forgetIds(table: NameTable): void {
  idsByTable.delete(table);
}
