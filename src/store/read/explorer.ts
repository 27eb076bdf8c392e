import type { WalletEvent } from "../../events/event.ts";
import { OPERATIONS, ROLES } from "../../events/operations.ts";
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
    const found = await sql<EventRow[]>`
      select ${sql.unsafe(EVENT_ROW)} from ${eventsOf(sql, blocks, id)}
      where role = ${ROLES.indexOf("sender") + 1} and date_trunc('hour', "timestamp") = to_timestamp(${from}::float8)
      order by e.block_num desc, e.block_seq desc limit ${limit - rows.length}`;
    rows.push(...found);
  }
  return rows.map(toWalletEvent);
}

export async function findAccounts(sql: Queryable, prefix: string, limit: number): Promise<string[]> {
  // "~" sorts after every character of a name.
  const rows = await sql<
    { name: string }[]
  >`select name from accounts where name >= ${prefix} and name < ${`${prefix}~`} order by name limit ${limit}`;
  return rows.map(({ name }) => name);
}
