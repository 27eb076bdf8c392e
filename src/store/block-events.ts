import type { BlockRange, IndexedEvent } from "../events/event.ts";
import { eventsOf } from "./block-keys.ts";
import type { Queryable } from "./connection.ts";
import { EVENT_ROW, type EventRow, toIndexedEvent } from "./event-rows.ts";

/** Every event of a range, oldest first. */
export async function readBlockEvents(sql: Queryable, range: BlockRange): Promise<IndexedEvent[]> {
  const rows = await sql<EventRow[]>`
    select ${sql.unsafe(EVENT_ROW)} from ${eventsOf(sql, range)} order by e.block_num, e.block_seq`;
  return rows.map(toIndexedEvent);
}
