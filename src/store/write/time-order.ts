// Dates become block numbers by a search that needs times to rise, so no write may break their order.

import type { EventBatch } from "../../events/batch.ts";
import type { Queryable } from "../connection.ts";
import { eventsOf } from "../derived/block-streams.ts";

/** The error's message is the number of the stored block. */
export const TIME_OUT_OF_ORDER = "WL002";

/** Whether consecutive batches, each in order in itself, are so where they join. */
export function joinInOrder(batches: readonly EventBatch[]): boolean {
  return batches.every(({ times, earliestEvent }, index) => {
    const before = batches[index - 1]?.times.at(-1) ?? Number.NEGATIVE_INFINITY;
    return before < (times[0] as number) && before <= earliestEvent;
  });
}

/** Fails unless a run that is about to be recorded fits between the nearest stored blocks. */
export function requireTimeOrder(sql: Queryable, run: readonly EventBatch[]) {
  const { first, times, earliestEvent } = run[0] as EventBatch;
  const { last, times: lastTimes } = run.at(-1) as EventBatch;
  const [firstTime, lastTime] = [times[0] as number, lastTimes.at(-1) as number];
  return sql`
    select
      require_time_order(time_of_block(below) <= to_timestamp(${Math.min(firstTime - 1, earliestEvent)}::float8), below),
      require_time_order(time_of_block(above) > to_timestamp(${lastTime}::float8) and (above > ${last + 1} or not exists (
        select from ${eventsOf(sql, { first: last + 1, last: last + 1 })} where unix_time(seconds) < ${lastTime}::bigint
      )), above)
    from (
      select max(last_block) filter (where last_block < ${first}) as below,
        min(first_block) filter (where first_block > ${last}) as above
      from block_runs
    ) nearest`;
}
