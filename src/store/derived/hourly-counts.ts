import type { BlockRange } from "../../events/event.ts";
import { TYPE_SLOTS } from "../../events/operations.ts";
import { HOUR_SECONDS } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { eventsOf } from "./block-streams.ts";

/** The events of one write, counted by hour and type. */
export class HourlyCounts {
  private readonly counts = new Map<number, number>();

  add(seconds: number, typeId: number): void {
    const key = Math.floor(seconds / HOUR_SECONDS) * TYPE_SLOTS + typeId;
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
  }

  /** Like the daily sums, these rows are shared between writers and taken in key order. */
  upsert(sql: Queryable) {
    return sql`
      insert into hourly_counts as stored
      select to_timestamp(key / ${TYPE_SLOTS}::integer * 3600::float8), count, key % ${TYPE_SLOTS}::integer
      from unnest(${[...this.counts.keys()]}::integer[], ${[...this.counts.values()]}::integer[]) added (key, count)
      order by key
      on conflict (hour, op_type) do update set count = stored.count + excluded.count`;
  }
}

/** Must run while the range's events are still there. */
export async function subtractHourlyCounts(sql: Queryable, range: BlockRange): Promise<void> {
  const changed = await sql<{ place: string }[]>`
    insert into hourly_counts as stored
    select date_trunc('hour', "timestamp"), -count(*), op_type from ${eventsOf(sql, range)}
    group by 1, 3 order by 1, 3
    on conflict (hour, op_type) do update set count = stored.count + excluded.count
    returning ctid::text as place`;
  await sql`delete from hourly_counts where ctid = any(${changed.map((row) => row.place)}::text[]::tid[]) and count = 0`;
}
