// The seal keeps each account's reward sums, so a lifetime's need only the few events since.
import { toUnits } from "../../events/amounts.ts";
import type { RewardPart } from "../../events/event.ts";
import { REWARD_TYPES } from "../../events/operations.ts";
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

/**
 * For each account, up to the tip. Undefined where the seal cannot serve, if the database has another revision,
 * and for an author with too many early rewards to add up here.
 */
export async function readLifetimeRewards(
  sql: Queryable,
  { last, revision }: Tip,
  accounts: readonly string[],
  earlyUntil: number,
): Promise<(LifetimeRewards | undefined)[]> {
  const hasEarly = earlyUntil > Number.NEGATIVE_INFINITY;
  const early = sql`(
    select round(sum(amount), 3) from wallet_operation_events
    where stream = id * 64 + ${AUTHOR_KIND}::integer and unix_time(seconds) < ${earlyUntil}::float8
      and position <= position_of(least(${last}, (select first_block_from(to_timestamp(${earlyUntil}::float8)))), 2147483647))`;
  const rows = (await sql`
    select wanted, (select rewards from account_states where account_id = id and height <= sealed order by height desc limit 1), (
      select string_agg(concat_ws(' ', stream & 63, coalesce(round(amount, 3), 0), vesting_amount), ',') from wallet_operation_events
      where stream = any(array[${sql.unsafe(REWARD_KINDS.map((kind) => `id * 64 + ${kind}`).join())}])
        and position between position_of(sealed + 1, 0) and position_of(${last}, 2147483647)
    ), ${hasEarly ? early : sql`null`}
    from (
      select wanted, (select id from accounts where name = wanted), (select ${sql.unsafe(SEALED_HEIGHT)}) as sealed
      from string_to_table(${accounts.join()}, ',') wanted offset 0
    ) known
    where sealed between ${Math.max(1, last - MOST_UNSEALED)} and ${last} and (select ${sql.unsafe(REVISION)} from indexer_state) = ${revision}
      ${hasEarly ? sql`and not exists (select from summed_streams where stream = id * 64 + ${AUTHOR_KIND}::integer)` : sql``}`.values()) as unknown as Row[];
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
