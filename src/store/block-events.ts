import type { BlockRange, IndexedEvent } from "../events/event.ts";
import type { Queryable } from "./connection.ts";
import { EVENT_ROW, type EventRow, toIndexedEvent } from "./event-rows.ts";

/** A condition on an events row named `e`, spelled so that it uses the `events_by_block` index. */
export function inBlocks(sql: Queryable, { first, last }: BlockRange) {
  return sql`
    e.block_num / 64 between ${first}::integer / 64 and ${last}::integer / 64
    and e.block_num between ${first} and ${last}`;
}

/** Every event of a range, oldest first. */
export async function readBlockEvents(sql: Queryable, range: BlockRange): Promise<IndexedEvent[]> {
  const rows = await sql<EventRow[]>`
    select ${sql.unsafe(EVENT_ROW)} from wallet_operation_events e
    where ${inBlocks(sql, range)} order by e.block_num, e.block_seq`;
  return rows.map(toIndexedEvent);
}
