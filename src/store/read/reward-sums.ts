import { toUnits } from "../../events/amounts.ts";
import type { DatedRewards } from "../../events/event.ts";
import { REWARD_TYPES } from "../../events/operations.ts";
import { DAY_SECONDS, type Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { listSums, REWARD_TYPE_IDS, type SumColumn } from "../derived/daily-rewards.ts";
import { blocksOfPeriod, type Window } from "./window.ts";

/** A time, then the values of `SUM_COLUMNS`. */
type SumRow = (string | null)[];

const PLACES: Record<SumColumn["measure"], number> = { count: 0, amount: 3, vesting: 6 };

/**
 * An account's rewards over a period within the window, in parts that add up to it and each lie in one interval.
 * Whole days come from the daily sums, and the ragged edges from the events.
 */
export async function readRewardSums(
  sql: Queryable,
  window: Window,
  account: string,
  period: Period,
  interval?: "day" | "week" | "month",
): Promise<DatedRewards[]> {
  // A day at the window's edge is whole unless its sum can include blocks from outside the window.
  const from = Math.max(period.from, window.storedBelow ? window.firstTime : Number.NEGATIVE_INFINITY);
  const to = Math.min(period.to, window.storedAbove ? window.lastTime : Number.POSITIVE_INFINITY);
  const days = { from: Math.ceil(from / DAY_SECONDS) * DAY_SECONDS, to: Math.floor(to / DAY_SECONDS) * DAY_SECONDS };
  const parts =
    days.from >= days.to
      ? [sumEvents(sql, window, account, period)]
      : [
          sumEvents(sql, window, account, { from: period.from, to: days.from }),
          sumDays(sql, account, days, interval),
          sumEvents(sql, window, account, { from: days.to, to: period.to }),
        ];
  return (await Promise.all(parts)).flat().map(toRewards);
}

function toRewards([seconds, ...sums]: SumRow): DatedRewards {
  const parts = REWARD_TYPES.map((type, index) => {
    const [count = null, amount = null, vesting = null] = sums.slice(3 * index);
    return { type, count: Number(count), amount: toUnits(amount), vesting: toUnits(vesting) };
  });
  return { seconds: Number(seconds), parts };
}

const SUMS_OF_DAYS = listSums(({ name, measure }) => `round(sum(${name})::numeric, ${PLACES[measure]})`);
const SUMS_OF_EVENTS = listSums(({ overEvents }) => overEvents);

async function sumDays(sql: Queryable, account: string, { from, to }: Period, interval?: string): Promise<SumRow[]> {
  return sql`
    select date_part('epoch', min(day)), ${sql.unsafe(SUMS_OF_DAYS)} from daily_rewards
    where account_id = (select id from accounts where name = ${account})
      and day >= to_timestamp(${from}::float8)::date and day < to_timestamp(${to}::float8)::date
    ${interval ? sql`group by date_trunc(${interval}::text, day::timestamp)` : sql``}`.values();
}

async function sumEvents(sql: Queryable, window: Window, account: string, period: Period): Promise<SumRow[]> {
  if (period.from >= period.to) return [];
  const { first, last } = await blocksOfPeriod(sql, window, period);
  return sql`
    select date_part('epoch', "timestamp"::date), ${sql.unsafe(SUMS_OF_EVENTS)} from wallet_operation_events
    where account_id = (select id from accounts where name = ${account})
      and op_type = any(${REWARD_TYPE_IDS}::smallint[]) and block_num between ${first} and ${last}
      and "timestamp" >= to_timestamp(${period.from}::float8) and "timestamp" < to_timestamp(${period.to}::float8)
    group by "timestamp"::date`.values();
}
