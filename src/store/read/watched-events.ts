import type { Position, WalletEvent } from "../../events/event.ts";
import { KIND_SLOTS, kindsOf } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";
import { EVENT_ROW, type EventRow, numberList, toWalletEvent } from "../event-row.ts";

export interface WatchedQuery {
  accounts: readonly string[];
  types: readonly OpType[];
  from: Position;
  lastBlock: number;
  most: number;
}

/**
 * Some accounts' events, oldest first, or undefined if there are more than `most`. It costs an index look-up for each
 * account and kind, however many blocks it spans, and stops reading at the first event too many.
 */
export async function readWatchedEvents(
  sql: Queryable,
  { accounts, types, from, lastBlock, most }: WatchedQuery,
): Promise<WalletEvent[] | undefined> {
  const kinds = types.flatMap(kindsOf).map(({ id }) => id);
  const rows = await sql`
    select ${sql.unsafe(EVENT_ROW)}, e.account from (
      select found.*, watched.name as account
      from accounts watched, unnest(${numberList(kinds)}::text::integer[]) kind, lateral (
        select * from wallet_operation_events
        where stream = watched.id * ${KIND_SLOTS}::integer + kind
          and position between position_of(${from.block}, ${from.seq}) and position_of(${lastBlock}, 2147483647)
        -- Keeps the planner from turning the look-ups into a scan of the table.
        offset 0
      ) found
      where watched.name = any(string_to_array(${accounts.join()}, ','))
      limit ${most + 1}
    ) e order by e.position`.values();
  return rows.length > most ? undefined : rows.map((row) => toWalletEvent(row.at(-1), row as EventRow));
}
