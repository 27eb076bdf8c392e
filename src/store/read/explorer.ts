import type { WalletEvent } from "../../events/event.ts";
import { OPERATIONS } from "../../events/operations.ts";
import { HOUR_SECONDS } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { eventsOf } from "../derived/block-streams.ts";
import { EVENT_ROW, type EventRow, toWalletEvent } from "../event-row.ts";
import { blocksOfPeriod, type Window } from "./window.ts";

/** The senders' events. The hourly counts say where to look, however rare transfers are. */
export async function readLatestTransfers(sql: Queryable, window: Window, limit: number): Promise<WalletEvent[]> {
  const { id } = OPERATIONS.transfer;
  const hours = await sql<{ from: number }[]>`
    select date_part('epoch', hour) as "from" from hourly_counts
    where op_type = ${id} and hour <= to_timestamp(${window.lastTime}::float8) order by hour desc limit ${limit + 1}`;
  const rows: EventRow[] = [];
  for (const { from } of hours) {
    if (rows.length === limit) break;
    const blocks = await blocksOfPeriod(sql, window, { from, to: from + HOUR_SECONDS });
    const found = await sql`
      select ${sql.unsafe(EVENT_ROW)}, wanted.account from ${eventsOf(sql, blocks, "transfer")}
      where e.stream & 1 = 0 and unix_time(seconds) / 3600 * 3600 = ${from}::bigint
      order by e.position desc limit ${limit - rows.length}`.values();
    rows.push(...(found as unknown as EventRow[]));
  }
  return rows.map((row) => toWalletEvent(row.at(-1) as string, row));
}

export async function findAccounts(sql: Queryable, prefix: string, limit: number): Promise<string[]> {
  // "~" sorts after every character of a name.
  const rows = await sql<
    { name: string }[]
  >`select name from accounts where name >= ${prefix} and name < ${`${prefix}~`} order by name limit ${limit}`;
  return rows.map(({ name }) => name);
}
