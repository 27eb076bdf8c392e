import { type Asset, BLURT, fromUnits, VESTS } from "../events/amounts.ts";
import type { BlockRange } from "../events/event.ts";
import { OPERATIONS, REWARD_TYPES, type RewardType } from "../events/operations.ts";
import { DAY_SECONDS } from "../events/time.ts";
import { inBlocks } from "./block-events.ts";
import type { Queryable } from "./connection.ts";

const PREFIXES: Record<RewardType, string> = {
  author_reward: "author",
  curation_reward: "curation",
  comment_benefactor_reward: "benefactor",
  claim_reward_balance: "claim",
};

export const REWARD_TYPE_IDS: number[] = REWARD_TYPES.map((type) => OPERATIONS[type].id);

export interface SumColumn {
  name: string;
  type: RewardType;
  measure: "count" | "amount" | "vesting";
  /** The same sum, as an aggregate over rows of events. Null where there are none, as in the table. */
  overEvents: string;
}

/** The sum columns of `daily_rewards`: three for each reward type. */
export const SUM_COLUMNS: readonly SumColumn[] = REWARD_TYPES.flatMap((type) => {
  const filter = `filter (where op_type = ${OPERATIONS[type].id})`;
  return [
    { name: `${PREFIXES[type]}_count`, type, measure: "count", overEvents: `sum(1) ${filter}` },
    { name: `${PREFIXES[type]}_amount`, type, measure: "amount", overEvents: `round(sum(amount) ${filter}, 3)` },
    { name: `${PREFIXES[type]}_vesting`, type, measure: "vesting", overEvents: `sum(vesting_amount) ${filter}` },
  ] as const;
});

export function listSums(spell: (column: SumColumn, index: number) => string): string {
  return SUM_COLUMNS.map(spell).join(", ");
}

const ADD_SUMS = `
  insert into daily_rewards as stored (account_id, day, ${listSums(({ name }) => name)})
  select unnest($1::text::integer[]), date '1970-01-01' + unnest($2::text::integer[]),
    ${listSums(({ measure }, index) => `unnest($${index + 3}::text::${measure === "count" ? "integer" : "numeric"}[])`)}
  on conflict (account_id, day) do update set
    ${listSums(({ name }) => `${name} = coalesce(stored.${name} + excluded.${name}, stored.${name}, excluded.${name})`)}`;

/** An account's rewards on one day: a value for each of `SUM_COLUMNS`. */
interface DaySum {
  day: number;
  counts: number[];
  amounts: (bigint | null)[];
  vestings: (bigint | null)[];
}

/**
 * The rewards of one write, added up by account and day. They must be added in order of account:
 * writers of neighbouring blocks share rows, and cannot deadlock as long as each takes them in key order.
 */
export class DailySums {
  private readonly columns: (string | number)[][] = Array.from({ length: 2 + SUM_COLUMNS.length }, () => []);
  private account = 0;
  private readonly days = new Map<number, DaySum>();

  static covers(typeId: number): boolean {
    return REWARD_TYPE_IDS.includes(typeId);
  }

  add(account: number, seconds: number, typeId: number, amount: bigint | null, vesting: bigint | null): void {
    if (account !== this.account) this.closeAccount();
    this.account = account;
    const day = Math.floor(seconds / DAY_SECONDS);
    let sum = this.days.get(day);
    if (!sum) {
      sum = { day, counts: [0, 0, 0, 0], amounts: [null, null, null, null], vestings: [null, null, null, null] };
      this.days.set(day, sum);
    }
    const { counts, amounts, vestings } = sum;
    const type = REWARD_TYPE_IDS.indexOf(typeId);
    counts[type] = (counts[type] as number) + 1;
    if (amount !== null) amounts[type] = (amounts[type] ?? 0n) + amount;
    if (vesting !== null) vestings[type] = (vestings[type] ?? 0n) + vesting;
  }

  upsert(sql: Queryable) {
    this.closeAccount();
    // Only numbers, so the driver's quoting of each element can be spared.
    return sql.unsafe(
      ADD_SUMS,
      this.columns.map((values) => `{${values.join()}}`),
      { prepare: true },
    );
  }

  private closeAccount(): void {
    const { columns } = this;
    for (const { day, counts, amounts, vestings } of [...this.days.values()].sort((a, b) => a.day - b.day)) {
      columns[0]?.push(this.account);
      columns[1]?.push(day);
      for (let type = 0; type < counts.length; type++) {
        columns[2 + 3 * type]?.push(counts[type] || "null");
        columns[3 + 3 * type]?.push(spell(amounts[type], BLURT));
        columns[4 + 3 * type]?.push(spell(vestings[type], VESTS));
      }
    }
    this.days.clear();
  }
}

function spell(units: bigint | null | undefined, asset: Asset): string {
  return units == null ? "null" : fromUnits(units, asset);
}

/** Takes a range's events out of the sums. It must run while they are still there. */
export async function subtractDailyRewards(sql: Queryable, range: BlockRange): Promise<void> {
  const remainder = ({ name, type }: SumColumn): string => {
    const count = `${PREFIXES[type]}_count`;
    return `${name} = case when stored.${count} = excluded.${count} then null
      else stored.${name} - coalesce(excluded.${name}, 0) end`;
  };
  const changed = await sql<{ place: string }[]>`
    insert into daily_rewards as stored (account_id, day, ${sql.unsafe(listSums(({ name }) => name))})
    select account_id, "timestamp"::date, ${sql.unsafe(listSums(({ overEvents }) => overEvents))}
    from wallet_operation_events e
    where ${inBlocks(sql, range)} and op_type = any(${REWARD_TYPE_IDS}::smallint[]) group by 1, 2 order by 1, 2
    on conflict (account_id, day) do update set ${sql.unsafe(listSums(remainder))}
    returning ctid::text as place`;
  await sql`
    delete from daily_rewards where ctid = any(${changed.map((row) => row.place)}::text[]::tid[])
      and num_nonnulls(${sql.unsafe(listSums(({ name }) => name))}) = 0`;
}
