import { toUnits } from "../events/amounts.ts";
import type { RewardType } from "../events/operations.ts";
import { DAY_SECONDS, type Period } from "../events/time.ts";
import type { Queryable } from "./connection.ts";
import { REWARD_TYPE_IDS } from "./daily-rewards.ts";
import { opTypeOf } from "./event-rows.ts";
import { blocksOfPeriod, type Window } from "./window.ts";

export interface RewardSum {
  type: RewardType;
  count: number;
  /** In the asset's smallest unit, as is `vesting`. */
  amount: bigint;
  vesting: bigint;
}

interface SumRow {
  op_type: number;
  count: string;
  amount: string;
  vesting_amount: string;
}

/**
 * An account's rewards over a period within the window, in parts that add up to it.
 * Whole days come from the daily sums, and the ragged edges from the events.
 */
export async function readRewardSums(
  sql: Queryable,
  window: Window,
  account: string,
  period: Period,
): Promise<RewardSum[]> {
  // A day at the window's edge is whole unless its sum can include blocks from outside the window.
  const from = Math.max(period.from, window.storedBelow ? window.firstTime : Number.NEGATIVE_INFINITY);
  const to = Math.min(period.to, window.storedAbove ? window.lastTime : Number.POSITIVE_INFINITY);
  const days = { from: Math.ceil(from / DAY_SECONDS) * DAY_SECONDS, to: Math.floor(to / DAY_SECONDS) * DAY_SECONDS };
  const parts =
    days.from >= days.to
      ? [sumEvents(sql, window, account, period)]
      : [
          sumEvents(sql, window, account, { from: period.from, to: days.from }),
          sumDays(sql, account, days),
          sumEvents(sql, window, account, { from: days.to, to: period.to }),
        ];
  return (await Promise.all(parts)).flat().map((row) => ({
    type: opTypeOf(row.op_type) as RewardType,
    count: Number(row.count),
    amount: toUnits(row.amount),
    vesting: toUnits(row.vesting_amount),
  }));
}

async function sumDays(sql: Queryable, account: string, { from, to }: Period): Promise<SumRow[]> {
  return sql<SumRow[]>`
    select op_type, sum(count) as count, round(sum(amount), 3) as amount, round(sum(vesting_amount), 6) as vesting_amount
    from daily_rewards
    where account_id = (select id from accounts where name = ${account})
      and op_type = any(${REWARD_TYPE_IDS}::smallint[])
      and day >= to_timestamp(${from}::float8)::date and day < to_timestamp(${to}::float8)::date
    group by op_type`;
}

async function sumEvents(sql: Queryable, window: Window, account: string, period: Period): Promise<SumRow[]> {
  if (period.from >= period.to) return [];
  const { first, last } = await blocksOfPeriod(sql, window, period);
  return sql<SumRow[]>`
    select op_type, count(*), round(coalesce(sum(amount), 0), 3) as amount, sum(vesting_amount) as vesting_amount
    from wallet_operation_events
    where account_id = (select id from accounts where name = ${account})
      and op_type = any(${REWARD_TYPE_IDS}::smallint[]) and block_num between ${first} and ${last}
      and "timestamp" >= to_timestamp(${period.from}::float8) and "timestamp" < to_timestamp(${period.to}::float8)
    group by op_type`;
}
