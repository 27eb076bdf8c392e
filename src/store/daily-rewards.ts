import { BLURT, fromUnits, toUnits, VESTS } from "../events/amounts.ts";
import type { Block, BlockRange } from "../events/event.ts";
import { isRewardType, OPERATIONS, REWARD_TYPES } from "../events/operations.ts";
import { DAY_SECONDS } from "../events/time.ts";
import { inBlocks } from "./block-events.ts";
import type { Queryable } from "./connection.ts";
import { secondsOf } from "./event-rows.ts";

export const REWARD_TYPE_IDS: number[] = REWARD_TYPES.map((type) => OPERATIONS[type].id);

interface DailySum {
  account: number;
  type: number;
  day: number;
  count: number;
  amount: bigint;
  vesting: bigint;
}

function sumByDay(blocks: readonly Block[], idOf: (name: string) => number): DailySum[] {
  const sums = new Map<number, DailySum>();
  for (const { events } of blocks) {
    for (const event of events) {
      if (!isRewardType(event.op_type)) continue;
      const account = idOf(event.account);
      const type = OPERATIONS[event.op_type].id;
      const day = Math.floor(secondsOf(event) / DAY_SECONDS);
      const key = (account * 32 + type) * 2 ** 17 + day;
      let sum = sums.get(key);
      if (!sum) {
        sum = { account, type, day, count: 0, amount: 0n, vesting: 0n };
        sums.set(key, sum);
      }
      sum.count++;
      sum.amount += toUnits(event.amount);
      sum.vesting += toUnits(event.vesting_amount);
    }
  }
  return [...sums.values()];
}

/** Writers of neighbouring blocks share rows. Each takes them in key order, so they cannot deadlock. */
export function addDailyRewards(sql: Queryable, blocks: readonly Block[], idOf: (name: string) => number) {
  const sums = sumByDay(blocks, idOf);
  return sql`
    insert into daily_rewards as stored (account_id, op_type, day, count, amount, vesting_amount)
    select account_id, op_type, date '1970-01-01' + day, count, amount, vesting_amount
    from unnest(
      ${sums.map((sum) => sum.account)}::integer[],
      ${sums.map((sum) => sum.type)}::smallint[],
      ${sums.map((sum) => sum.day)}::integer[],
      ${sums.map((sum) => sum.count)}::integer[],
      ${sums.map((sum) => fromUnits(sum.amount, BLURT))}::numeric[],
      ${sums.map((sum) => fromUnits(sum.vesting, VESTS))}::numeric[]
    ) added (account_id, op_type, day, count, amount, vesting_amount)
    order by 1, 2, 3
    on conflict (account_id, op_type, day) do update set
      count = stored.count + excluded.count,
      amount = stored.amount + excluded.amount,
      vesting_amount = stored.vesting_amount + excluded.vesting_amount`;
}

/** Must run while the range's events are still there. */
export async function subtractDailyRewards(sql: Queryable, range: BlockRange): Promise<void> {
  const emptied = await sql<{ place: string }[]>`
    with changed as (
      insert into daily_rewards as stored (account_id, op_type, day, count, amount, vesting_amount)
      select account_id, op_type, "timestamp"::date, -count(*),
        -round(coalesce(sum(amount), 0), 3), -coalesce(sum(vesting_amount), 0)
      from wallet_operation_events e
      where ${inBlocks(sql, range)} and op_type = any(${REWARD_TYPE_IDS}::smallint[]) group by 1, 2, 3 order by 1, 2, 3
      on conflict (account_id, op_type, day) do update set
        count = stored.count + excluded.count,
        amount = stored.amount + excluded.amount,
        vesting_amount = stored.vesting_amount + excluded.vesting_amount
      returning ctid, count
    )
    select ctid::text as place from changed where count = 0`;
  await sql`delete from daily_rewards where ctid = any(${emptied.map((row) => row.place)}::text[]::tid[])`;
}
