import type { Block } from "../events/event.ts";
import type { Queryable } from "./connection.ts";

const MAX_CACHED = 500_000;

/** Changes when the database restarts, fails over or is restored: ids learned before that may now be others'. */
export function incarnation(sql: Queryable) {
  return sql`pg_postmaster_start_time()::text || 'accounts'::regclass::oid`;
}

/** Ids never change within one incarnation of the database. The map only grows, so writers can share it. */
export interface KnownIds {
  ids: Map<string, number>;
  incarnation?: string;
}

/** A cache of account ids, for all writers of a thread. */
export class AccountIds {
  private known: KnownIds = { ids: new Map() };

  /** Runs before the write's transaction, so that writers never wait for each other's new names. */
  async resolve(sql: Queryable, blocks: readonly Block[]): Promise<KnownIds> {
    if (this.known.ids.size > MAX_CACHED) this.forget();
    const { known } = this;
    const names = unknownNames(blocks, known.ids);
    if (names.length === 0) return known;
    const [, rows, [current]] = await sql.batch([
      // The anti-join keeps known names from using up ids; the order keeps two writers from a deadlock.
      sql`
        insert into accounts (name)
        select name from unnest(${names}::text[]) wanted (name)
        where not exists (select from accounts where accounts.name = wanted.name)
        order by name collate "C" on conflict do nothing`,
      sql<{ name: string; id: number }[]>`select name, id from accounts where name = any(${names}::text[])`,
      sql<[{ incarnation: string }]>`select ${incarnation(sql)} as incarnation`,
    ]);
    known.incarnation ??= current.incarnation;
    if (known.incarnation !== current.incarnation) {
      this.forget();
      return this.resolve(sql, blocks);
    }
    for (const { name, id } of rows) known.ids.set(name, id);
    return known;
  }

  forget(): void {
    this.known = { ids: new Map() };
  }
}

function unknownNames(blocks: readonly Block[], ids: ReadonlyMap<string, number>): string[] {
  const unknown = new Set<string>();
  for (const { events } of blocks) {
    for (const { account, counterparty, author } of events) {
      if (!ids.has(account)) unknown.add(account);
      if (counterparty !== null && !ids.has(counterparty)) unknown.add(counterparty);
      if (author !== null && !ids.has(author)) unknown.add(author);
    }
  }
  return [...unknown];
}
