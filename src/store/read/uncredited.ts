import { LIQUID_REWARDS_HARDFORK } from "../../ledger/event-rules.ts";
import type { Queryable } from "../connection.ts";
import type { Window } from "./window.ts";

export interface UncreditedTime {
  /** Unix seconds. The liquid part of an author's reward before this was not credited. */
  until: number;
  /** Whether it is known to have been credited from then on. */
  ended: boolean;
}

/**
 * Blocks from a catch-up or from the first release lack their hardforks until the ledger has passed them,
 * so only up to its height does a missing row mean that there was none.
 */
export async function readUncreditedTime(sql: Queryable, window: Window, booked: number): Promise<UncreditedTime> {
  const [found] = await sql<{ block: number; seconds: number; ended: boolean }[]>`
    select block, date_part('epoch', time_of_block(block)) as seconds, ended from (
      select block_num as block, true as ended from hardforks
      where hardfork = ${LIQUID_REWARDS_HARDFORK} or (hardfork > ${LIQUID_REWARDS_HARDFORK} and block_num <= ${booked})
      union all
      select greatest(block_num, ${booked}), false from hardforks where hardfork = ${LIQUID_REWARDS_HARDFORK - 1}
      order by ended desc, block limit 1
    ) known`;
  if (!found) return { until: Number.NEGATIVE_INFINITY, ended: false };
  if (found.block < window.first) return { until: Number.NEGATIVE_INFINITY, ended: found.ended };
  // A hardfork's own block still pays by the rules before it.
  return { until: found.block >= window.last ? Number.POSITIVE_INFINITY : found.seconds + 1, ended: found.ended };
}
