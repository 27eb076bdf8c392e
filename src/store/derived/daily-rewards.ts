import { BLURT, VESTS } from "../../events/amounts.ts";
import type { BlockRange } from "../../events/event.ts";
import { OPERATIONS, REWARD_TYPES, type RewardType, TYPE_SLOTS } from "../../events/operations.ts";
import { DAY_SECONDS } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { NumericSum } from "../numeric-sum.ts";
import { eventsOf } from "./block-streams.ts";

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

interface TypeSum {
  count: number;
  amount: NumericSum;
  vesting: NumericSum;
}

/** An account's rewards on one day, by place in `REWARD_TYPES`. */
interface DaySum {
  day: number;
  types: TypeSum[];
}

const PLACE_OF_TYPE = Int8Array.from({ length: TYPE_SLOTS }, (_, id) => REWARD_TYPE_IDS.indexOf(id));

/**
 * The rewards of one write, added up by account and day. They must come in order of account:
 * writers of neighbouring blocks share rows, and cannot deadlock as long as each takes them in key order.
 */
export class DailySums {
  // Only numbers, so the driver's quoting of each element can be spared.
  private readonly columns: (string | number)[][] = Array.from({ length: 2 + SUM_COLUMNS.length }, () => []);
  private account = 0;
  /** The first `used` are the current account's, by day; the rest are empty, to be used again. */
  private readonly days: DaySum[] = [];
  private used = 0;

  /** Counts an event, and returns where to add its amounts; undefined if it is no reward. */
  count(account: number, seconds: number, typeId: number): TypeSum | undefined {
    const place = PLACE_OF_TYPE[typeId] as number;
    if (place < 0) return undefined;
    if (account !== this.account) this.closeAccount();
    this.account = account;
    const sum = this.sumOf(Math.floor(seconds / DAY_SECONDS)).types[place] as TypeSum;
    sum.count++;
    return sum;
  }

  upsert(sql: Queryable) {
    this.closeAccount();
    return sql.unsafe(
      ADD_SUMS,
      this.columns.map((values) => `{${values.join()}}`),
      { prepare: true },
    );
  }

  private sumOf(day: number): DaySum {
    const { days } = this;
    let index = this.used;
    while (index > 0 && (days[index - 1] as DaySum).day >= day) index--;
    if (index < this.used && (days[index] as DaySum).day === day) return days[index] as DaySum;
    const sum = days[this.used] ?? {
      day,
      types: REWARD_TYPES.map(() => ({ count: 0, amount: new NumericSum(BLURT), vesting: new NumericSum(VESTS) })),
    };
    for (let later = this.used++; later > index; later--) days[later] = days[later - 1] as DaySum;
    sum.day = day;
    days[index] = sum;
    return sum;
  }

  private closeAccount(): void {
    const { columns } = this;
    for (let index = 0; index < this.used; index++) {
      const { day, types } = this.days[index] as DaySum;
      columns[0]?.push(this.account);
      columns[1]?.push(day);
      for (let place = 0; place < types.length; place++) {
        const sum = types[place] as TypeSum;
        columns[2 + 3 * place]?.push(sum.count || "null");
        columns[3 + 3 * place]?.push(sum.amount.empty ? "null" : sum.amount.take());
        columns[4 + 3 * place]?.push(sum.vesting.empty ? "null" : sum.vesting.take());
        sum.count = 0;
      }
    }
    this.used = 0;
  }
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
    from ${eventsOf(sql, range)}
    where op_type = any(${REWARD_TYPE_IDS}::smallint[]) group by 1, 2 order by 1, 2
    on conflict (account_id, day) do update set ${sql.unsafe(listSums(remainder))}
    returning ctid::text as place`;
  await sql`
    delete from daily_rewards where ctid = any(${changed.map((row) => row.place)}::text[]::tid[])
      and num_nonnulls(${sql.unsafe(listSums(({ name }) => name))}) = 0`;
}
