import type { Block } from "../events/event.ts";
import type { Queryable } from "./connection.ts";

const MAX_CACHED = 500_000;

/** Changes when the database restarts, fails over or is restored: ids learned before that may now be others'. */
export function incarnation(sql: Queryable) {
  return sql`pg_postmaster_start_time()::text || 'accounts'::regclass::oid`;
}

/** Account names to their ids, which never change within one incarnation of the database. */
export class AccountIds {
  private readonly ids = new Map<string, number>();
  private learnedIn: string | undefined;

  idOf(name: string): number {
    return this.ids.get(name) as number;
  }

  /** Runs before the write's transaction, so that writers never wait for each other's new names. */
  async resolve(sql: Queryable, blocks: readonly Block[]): Promise<void> {
    if (this.ids.size > MAX_CACHED) this.ids.clear();
    const unknown = new Set<string>();
    for (const { events } of blocks) {
      for (const { account, counterparty, author } of events) {
        if (!this.ids.has(account)) unknown.add(account);
        if (counterparty !== null && !this.ids.has(counterparty)) unknown.add(counterparty);
        if (author !== null && !this.ids.has(author)) unknown.add(author);
      }
    }
    if (unknown.size === 0) return;
    const names = [...unknown];
    // The anti-join keeps known names from using up ids; the order keeps two writers from a deadlock.
    await sql`
      insert into accounts (name)
      select name from unnest(${names}::text[]) wanted (name)
      where not exists (select from accounts where accounts.name = wanted.name)
      order by name collate "C" on conflict do nothing`;
    const [rows, [current]] = await sql.batch([
      sql<{ name: string; id: number }[]>`select name, id from accounts where name = any(${names}::text[])`,
      sql<{ incarnation: string }[]>`select ${incarnation(sql)} as incarnation`,
    ]);
    if (this.ids.size === 0) this.learnedIn = current?.incarnation;
    for (const { name, id } of rows) this.ids.set(name, id);
  }

  /** Whether the ids hold in this incarnation. If not, they are forgotten. */
  confirm(current: string): boolean {
    if (this.ids.size === 0 || current === this.learnedIn) return true;
    this.ids.clear();
    return false;
  }
}
