// The seal keeps each account's reward sums, so a lifetime's need only the few events since.
import { toUnits } from "../../events/amounts.ts";
import type { BlockRange, RewardPart } from "../../events/event.ts";
import { REWARD_TYPES } from "../../events/operations.ts";
import { DAY_SECONDS, dayOf } from "../../events/time.ts";
import { rewardPartsOf } from "../../proofs/account-state.ts";
import type { Queryable } from "../connection.ts";
import { REWARD_KINDS } from "../derived/daily-rewards.ts";
import { parseRewards } from "../seal/states.ts";
import { REVISION, SEALED_HEIGHT, type Tip } from "./window.ts";

/** A seal that is further behind than a day leaves too many events to add. */
export const MOST_UNSEALED = 28_800;
const AUTHOR_KIND = REWARD_KINDS[REWARD_TYPES.indexOf("author_reward")] as number;

// Its parameters: the day of the time, the first and last block of that day's part, and the time. Only a summed stream has daily sums.
const EARLY = `(
  select round(sum(amount), 3) from (
    select id * 64 + ${AUTHOR_KIND} as authored, exists (select from summed_streams where stream = id * 64 + ${AUTHOR_KIND}) as summed offset 0
  ) own, lateral (
    select amount from daily_rewards where summed and stream = authored and day < $4::integer
    union all select amount from wallet_operation_events
    where stream = authored and position between position_of(case when summed then $5 else 0 end, 0) and position_of($6, 2147483647)
      and unix_time(seconds) between case when summed then $4::integer * ${DAY_SECONDS}::bigint else 0 end and $7::bigint - 1
  ) parts)`;

// Its parameters: the accounts, the last block, and the revision.
const [LIFETIME, LIFETIME_AND_EARLY] = ["null", EARLY].map(
  (early) => `
    select wanted, (select rewards from account_states where account_id = id and height <= sealed order by height desc limit 1), (
      select string_agg(concat_ws(' ', stream & 63, coalesce(round(amount, 3), 0), vesting_amount), ',') from wallet_operation_events
      where stream = any(array[${REWARD_KINDS.map((kind) => `id * 64 + ${kind}`)}])
        and position between position_of(sealed + 1, 0) and position_of($2::integer, 2147483647)
    ), ${early}
    from (
      select wanted, (select id from accounts where name = wanted), (select ${SEALED_HEIGHT}) as sealed
      from string_to_table($1, ',') wanted offset 0
    ) known
    where sealed between greatest(1, $2::integer - ${MOST_UNSEALED}) and $2::integer and (select ${REVISION} from indexer_state) = $3`,
) as [string, string];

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
  const values = [
    accounts.join(),
    last,
    revision,
    ...(time ? [dayOf(time.until), time.first, time.last, time.until] : []),
  ];
  const statement = sql.unsafe(time ? LIFETIME_AND_EARLY : LIFETIME, values, { prepare: true });
  const rows = (await statement.values()) as unknown as Row[];
  const found = new Map(rows.map((row) => [row[0], rewardsIn(row)]));
  return accounts.map((account) => found.get(account));
}

function rewardsIn([, sealed, later, early]: Row): LifetimeRewards {
  const parts = rewardPartsOf(sealed ? parseRewards(sealed) : []);
  for (const event of later?.split(",") ?? []) {
    const [kind, amount = null, vesting = null] = event.split(" ");
    const part = parts[REWARD_KINDS.indexOf(Number(kind))] as RewardPart;
    part.count++;
    part.amount += toUnits(amount);
    part.vesting += toUnits(vesting);
  }
  return { parts, early: toUnits(early) };
}
