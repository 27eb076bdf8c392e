// The seal keeps each account's reward sums, so a lifetime's need only the few events since.
import { toUnits } from "../../events/amounts.ts";
import type { BlockRange, RewardPart } from "../../events/event.ts";
import { REWARD_TYPES } from "../../events/operations.ts";
import { DAY_SECONDS, dayOf } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { REWARD_KINDS } from "../derived/daily-rewards.ts";
import { REVISION, SEALED_HEIGHT, type Tip } from "./window.ts";

/** A seal that is further behind than a day leaves too many events to add. */
export const MOST_UNSEALED = 28_800;
const AUTHOR_KIND = REWARD_KINDS[REWARD_TYPES.indexOf("author_reward")] as number;

export interface LifetimeRewards {
  parts: RewardPart[];
  /** The BLURT of the author rewards before the time that was asked for. */
  early: bigint;
}

type Row = [account: string, sealed: string | null, later: string | null, early: string | null];

/** A time, and the blocks of the part of its day that comes before it. */
export interface EarlyTime extends BlockRange {
  until: number;
}

/** For each account, up to the tip. Undefined where the seal cannot serve, or the database has another revision. */
export async function readLifetimeRewards(
  sql: Queryable,
  { last, revision }: Tip,
  accounts: readonly string[],
  time: EarlyTime | undefined,
): Promise<(LifetimeRewards | undefined)[]> {
  const day = dayOf(time?.until ?? 0);
  // Only a summed stream has daily sums.
  const early =
    time &&
    sql`(
      select round(sum(amount), 3) from (
        select id * 64 + ${AUTHOR_KIND}::integer as authored, exists (select from summed_streams where stream = id * 64 + ${AUTHOR_KIND}::integer) as summed offset 0
      ) own, lateral (
        select amount from daily_rewards where summed and stream = authored and day < ${day}
        union all select amount from wallet_operation_events
        where stream = authored and position between position_of(case when summed then ${time.first} else 0 end, 0) and position_of(${time.last}, 2147483647)
          and unix_time(seconds) between case when summed then ${day * DAY_SECONDS}::bigint else 0 end and ${time.until - 1}::bigint
      ) parts)`;
  const rows = (await sql`
    select wanted, (select rewards from account_states where account_id = id and height <= sealed order by height desc limit 1), (
      select string_agg(concat_ws(' ', stream & 63, coalesce(round(amount, 3), 0), vesting_amount), ',') from wallet_operation_events
      where stream = any(array[${sql.unsafe(REWARD_KINDS.map((kind) => `id * 64 + ${kind}`).join())}])
        and position between position_of(sealed + 1, 0) and position_of(${last}, 2147483647)
    ), ${early ?? sql`null`}
    from (
      select wanted, (select id from accounts where name = wanted), (select ${sql.unsafe(SEALED_HEIGHT)}) as sealed
      from string_to_table(${accounts.join()}, ',') wanted offset 0
    ) known
    where sealed between ${Math.max(1, last - MOST_UNSEALED)} and ${last} and (select ${sql.unsafe(REVISION)} from indexer_state) = ${revision}`.values()) as unknown as Row[];
  const found = new Map(rows.map((row) => [row[0], rewardsIn(row)]));
  return accounts.map((account) => found.get(account));
}

function rewardsIn([, sealed, later, early]: Row): LifetimeRewards {
  const sums = sealed?.split(",") ?? [];
  const parts = REWARD_TYPES.map((type, place) => ({
    type,
    count: Number(sums[3 * place] ?? 0),
    amount: BigInt(sums[3 * place + 1] ?? 0),
    vesting: BigInt(sums[3 * place + 2] ?? 0),
  }));
  for (const event of later?.split(",") ?? []) {
    const [kind, amount = null, vesting = null] = event.split(" ");
    const part = parts[REWARD_KINDS.indexOf(Number(kind))] as RewardPart;
    part.count++;
    part.amount += toUnits(amount);
    part.vesting += toUnits(vesting);
  }
  return { parts, early: toUnits(early) };
}
