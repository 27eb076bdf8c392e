import type { BlockRange } from "../../events/event.ts";
import { kindId, kindWithId } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import { ALL_TIME, HOUR_SECONDS, type Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { eventsOf } from "../derived/block-streams.ts";
import { blocksOfPeriod, type Window } from "./window.ts";

/** Several may have the same start and type; they add up. */
export interface EventCount {
  /** Of the interval, in Unix seconds. */
  start: number;
  type: OpType;
  count: number;
}

type CountRow = { start: number; op_type: number; count: number };

/** The events of stored blocks within a period, by intervals of `step` seconds. Whole hours come from their counts. */
export async function countEvents(
  sql: Queryable,
  range: BlockRange | Window,
  period: Period = ALL_TIME,
  step = 2 ** 40,
): Promise<EventCount[]> {
  // Whatever is timed from the first block's time to before the last one's lies within the range.
  const [inner] = await sql<[Period]>`
    select date_part('epoch', time_of_block(${range.first})) as "from", date_part('epoch', time_of_block(${range.last})) as "to"`;
  // Where nothing is stored beyond an end, the count of that end's hour holds only the range's events.
  if ("storedBelow" in range && !range.storedBelow) inner.from = ALL_TIME.from;
  if ("storedAbove" in range && !range.storedAbove) inner.to = ALL_TIME.to;
  const from = Math.ceil(Math.max(period.from, inner.from) / HOUR_SECONDS) * HOUR_SECONDS;
  const to = Math.floor(Math.min(period.to, inner.to) / HOUR_SECONDS) * HOUR_SECONDS;
  const startOf = (seconds: string) => sql`floor(${sql.unsafe(seconds)} / ${step}::float8) * ${step}::float8 as start`;

  async function countRows(edge: Period): Promise<CountRow[]> {
    if (edge.from >= edge.to) return [];
    return sql<CountRow[]>`
      select ${startOf("unix_time(seconds)")}, (e.stream & 63) / 2 as op_type, count(*)::float8 from ${eventsOf(sql, await blocksOfPeriod(sql, range, edge))}
      where unix_time(seconds) >= ${edge.from}::float8 and unix_time(seconds) < ${edge.to}::float8 group by 1, 2`;
  }
  const countHours = () => sql<CountRow[]>`
    select ${startOf("date_part('epoch', hour)")}, op_type, sum(count)::float8 as count from hourly_counts
    where hour >= to_timestamp(${from}::float8) and hour < to_timestamp(${to}::float8) group by 1, 2`;

  const parts =
    from >= to
      ? [countRows(period)]
      : [countRows({ from: period.from, to: from }), countHours(), countRows({ from: to, to: period.to })];
  return (await Promise.all(parts))
    .flat()
    .map(({ start, op_type, count }) => ({ start, type: kindWithId(kindId(op_type)).type, count }));
}
