import type { Queryable } from "../connection.ts";

const MAX_NAMES = 500_000;

/** Changes when the database restarts, fails over or is restored: ids learned before that may now be others'. */
export function incarnation(sql: Queryable) {
  return sql`pg_postmaster_start_time()::text || 'accounts'::regclass::oid`;
}

/** The database's id for each name of an `AccountNames`, by index. The list only grows, so writers can share it. */
export interface KnownIds {
  ids: number[];
  incarnation?: string;
}

/** Numbers the names that a thread meets, so that rows can be encoded before the database is asked for their ids. */
export class AccountNames {
  private readonly names: string[] = [];
  private readonly indexes = new Map<string, number>();
  private known: KnownIds = { ids: [] };

  /** Time to start a new table. Rows keep the one that they were encoded with. */
  get large(): boolean {
    return this.names.length > MAX_NAMES;
  }

  indexOf(name: string): number {
    let index = this.indexes.get(name);
    if (index === undefined) {
      index = this.names.push(name) - 1;
      this.indexes.set(name, index);
    }
    return index;
  }

  /** Runs before the write's transaction, so that writers never wait for each other's new names. */
  async resolve(sql: Queryable): Promise<KnownIds> {
    const { known } = this;
    const start = known.ids.length;
    const names = this.names.slice(start);
    if (names.length === 0) return known;
    const [, [found]] = await sql.batch([
      // The anti-join keeps known names from using up ids; the order keeps two writers from a deadlock.
      sql`
        insert into accounts (name)
        select name from unnest(${names}::text[]) wanted (name)
        where (select id from accounts where accounts.name = wanted.name) is null
        order by name collate "C" on conflict do nothing`,
      sql<[Required<KnownIds>]>`
        select ${incarnation(sql)} as incarnation,
          json_agg((select id from accounts where accounts.name = wanted.name) order by place) as ids
        from unnest(${names}::text[]) with ordinality wanted (name, place)`,
    ]);
    known.incarnation ??= found.incarnation;
    if (known.incarnation !== found.incarnation) {
      this.forgetIds();
      return this.resolve(sql);
    }
    for (const [offset, id] of found.ids.entries()) known.ids[start + offset] = id;
    return known;
  }

  forgetIds(): void {
    this.known = { ids: [] };
  }
}
