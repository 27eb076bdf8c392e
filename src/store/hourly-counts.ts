import type { Block, BlockRange } from "../events/event.ts";
import { OPERATIONS } from "../events/operations.ts";
import { HOUR_SECONDS } from "../events/time.ts";
import { inBlocks } from "./block-events.ts";
import type { Queryable } from "./connection.ts";
import { secondsOf } from "./event-rows.ts";

const TYPE_SLOTS = 32;

/** Like the daily sums, these rows are shared between writers and taken in key order. */
export function addHourlyCounts(sql: Queryable, blocks: readonly Block[]) {
  const counts = new Map<number, number>();
  for (const { events } of blocks) {
    for (const event of events) {
      const key = Math.floor(secondsOf(event) / HOUR_SECONDS) * TYPE_SLOTS + OPERATIONS[event.op_type].id;
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return sql`
    insert into hourly_counts as stored
    select to_timestamp(key / ${TYPE_SLOTS}::integer * 3600::float8), count, key % ${TYPE_SLOTS}::integer
    from unnest(${[...counts.keys()]}::integer[], ${[...counts.values()]}::integer[]) added (key, count) order by key
    on conflict (hour, op_type) do update set count = stored.count + excluded.count`;
}

/** Must run while the range's events are still there. */
export async function subtractHourlyCounts(sql: Queryable, range: BlockRange): Promise<void> {
  const changed = await sql<{ place: string }[]>`
    insert into hourly_counts as stored
    select date_trunc('hour', "timestamp"), -count(*), op_type from wallet_operation_events e
    where ${inBlocks(sql, range)} group by 1, 3 order by 1, 3
    on conflict (hour, op_type) do update set count = stored.count + excluded.count
    returning ctid::text as place`;
  await sql`delete from hourly_counts where ctid = any(${changed.map((row) => row.place)}::text[]::tid[]) and count = 0`;
}
