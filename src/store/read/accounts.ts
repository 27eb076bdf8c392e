import type { BlockRange } from "../../events/event.ts";
import type { Queryable } from "../connection.ts";
import { eventsOf } from "../derived/block-streams.ts";

/** The accounts that have an event in these blocks. */
export async function readAccountsIn(sql: Queryable, range: BlockRange): Promise<string[]> {
  return (await sql`select distinct wanted.account from ${eventsOf(sql, range)}`.values()).flat();
}

/** The kinds of which the account has any event. */
export async function readHeldKinds(sql: Queryable, account: string): Promise<number[]> {
  const rows = await sql`
    with recursive own as (select id * 64 as base from accounts where name = ${account}), held (stream) as (
      select base - 1 from own
      union all select (
        select min(stream) from wallet_operation_events where stream > held.stream and stream < (select base + 64 from own)
      ) from held where stream is not null
    )
    select stream & 63 from held where stream >= (select base from own)`.values();
  return rows.flat();
}
