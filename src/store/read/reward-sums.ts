import { toUnits } from "../../events/amounts.ts";
import type { DatedRewards } from "../../events/event.ts";
import { kindWithId } from "../../events/kinds.ts";
import type { RewardType } from "../../events/operations.ts";
import { DAY_SECONDS, type Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { REWARD_KINDS } from "../derived/daily-rewards.ts";
import type { Window } from "./window.ts";

interface SumRow {
  kind: number;
  day: number;
  count: number;
  amount: string;
  vesting: string;
}

/**
 * An account's rewards over a period within the window, in parts that add up to it and each lie in one interval.
 * A summed stream's whole days come from its daily sums, and all else from the events.
 */
export async function readRewardSums(
  sql: Queryable,
  window: Window,
  account: string,
  period: Period,
  interval?: "day" | "week" | "month",
): Promise<DatedRewards[]> {
  const days = wholeDays(window, period);
  const events = ({ from, to }: Period) => sql`
    select (unix_time(seconds) / 86400)::integer, 1, amount, vesting_amount from wallet_operation_events
    where stream = own.stream and ${from < to}
      and position >= position_of(greatest(${window.first}, (select first_block_from(to_timestamp(${from}::float8)))), 0)
      and position <= position_of(least(${window.last}, (select first_block_from(to_timestamp(${to}::float8)))), 2147483647)
      and unix_time(seconds) >= ${from}::float8 and unix_time(seconds) < ${to}::float8`;
  const rows = await sql<SumRow[]>`
    select own.stream & 63 as kind, min(day) as day, sum(count)::float8 as count,
      round(coalesce(sum(amount), 0), 3) as amount, round(coalesce(sum(vesting_amount), 0), 6) as vesting
    from (
      select id * 64 + kind as stream, ${days.from < days.to} and exists (select from summed_streams where stream = id * 64 + kind) as summed
      from accounts, unnest(${REWARD_KINDS as number[]}::integer[]) kind where name = ${account} offset 0
    ) own, lateral (
      select day, count, amount, vesting_amount from daily_rewards
      where summed and stream = own.stream and day >= ${dayOf(days.from)} and day < ${dayOf(days.to)}
      union all ${events({ from: period.from, to: days.from })} and summed
      union all ${events({ from: days.to, to: period.to })} and summed
      union all ${events(period)} and not summed
    ) parts
    group by own.stream ${interval ? sql`, date_trunc(${interval}::text, (date '1970-01-01' + day)::timestamp)` : sql``}`;
  return rows.map(({ kind, day, count, amount, vesting }) => ({
    seconds: day * DAY_SECONDS,
    parts: [{ type: kindWithId(kind).type as RewardType, count, amount: toUnits(amount), vesting: toUnits(vesting) }],
  }));
}

/** A day at the window's edge is whole unless its sum can include blocks from outside the window. */
function wholeDays(window: Window, period: Period): Period {
  const from = Math.max(period.from, window.storedBelow ? window.firstTime : Number.NEGATIVE_INFINITY);
  const to = Math.min(period.to, window.storedAbove ? window.lastTime : Number.POSITIVE_INFINITY);
  return { from: Math.ceil(from / DAY_SECONDS) * DAY_SECONDS, to: Math.floor(to / DAY_SECONDS) * DAY_SECONDS };
}

function dayOf(seconds: number): number {
  return (Math.min(Math.max(seconds, 0), 2 ** 33) / DAY_SECONDS) | 0;
}
