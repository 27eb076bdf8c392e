import type { BlockRange } from "../../events/event.ts";
import type { Queryable } from "../connection.ts";

// A lease only saves work. The write path keeps a block from being stored twice, whoever holds what.
const LEASE_SECONDS = 5;

export async function readLeases(sql: Queryable): Promise<BlockRange[]> {
  return sql<BlockRange[]>`
    select first_block as first, last_block as last from backfill_leases where expires_at > now() order by 1`;
}

/** False if another loader holds some of the range. */
export async function takeLease(sql: Queryable, owner: string, { first, last }: BlockRange): Promise<boolean> {
  const [, taken] = await sql.batch([
    sql`delete from backfill_leases where expires_at <= now()`,
    sql`
      insert into backfill_leases values (${first}, ${last}, ${owner}, now() + ${LEASE_SECONDS} * interval '1 second')
      on conflict do nothing`,
  ]);
  return taken.count === 1;
}

/** Returns the owners that still have their lease. */
export async function renewLeases(sql: Queryable, owners: string[]): Promise<string[]> {
  const renewed = await sql<{ owner: string }[]>`
    update backfill_leases set expires_at = now() + ${LEASE_SECONDS} * interval '1 second'
    where owner = any(${owners}::text[]) returning owner`;
  return renewed.map((lease) => lease.owner);
}

export async function releaseLease(sql: Queryable, owner: string): Promise<void> {
  await sql`delete from backfill_leases where owner = ${owner}`;
}
