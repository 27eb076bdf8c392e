// The largest accounts. What is owned depends on the vesting rate, so its index has it at the first rate, and is read
// as far around a page as the two rates can differ.
import type { Ranking } from "../../ledger/balances.ts";
import type { Queryable } from "../connection.ts";

const FIRST_RATE = 10n ** 12n;
const NO_BOUND = 10n ** 50n;

/** An indexed `key`, of which one is `unit` of the score at the first rate, and the BLURT and VESTS that count. */
interface Ranked {
  key: string;
  unit: bigint;
  blurt?: string;
  vests?: string;
}

const moved = (key: string): Ranked => ({ key, unit: FIRST_RATE, vests: key });
const MOVED: Record<Ranking, Ranked> = {
  owned: { key: "blurt * 1000 + vests", unit: FIRST_RATE, blurt: "blurt", vests: "vests" },
  balance: { key: "balance", unit: 1000n * FIRST_RATE, blurt: "balance" },
  savings_balance: { key: "savings_balance", unit: 1000n * FIRST_RATE, blurt: "savings_balance" },
  vesting_shares: moved("vesting_shares"),
  delegated_vesting_shares: moved("delegated_vesting_shares"),
  received_vesting_shares: moved("received_vesting_shares"),
};
const GENESIS: Partial<Record<Ranking, Ranked>> = {
  owned: { key: "balance + power", unit: 1000n * FIRST_RATE, blurt: "balance", vests: "power * 1000::numeric" },
  balance: MOVED.balance,
  vesting_shares: { key: "power", unit: 1000n * FIRST_RATE, vests: "power * 1000::numeric" },
};

/** Rows that are alike in these have the same score at every rate. */
function groupOf({ key, blurt, vests }: Ranked): string[] {
  return blurt && vests ? [`(${key})`, blurt] : [key];
}

/** Not part of the schema, because a genesis file loads several times as fast without them. */
export async function indexGenesis(sql: Queryable, onProgress: () => void): Promise<void> {
  for (const [by, ranked] of Object.entries(GENESIS)) {
    const columns = `${groupOf(ranked).join(" desc, ")} desc, name`;
    await sql.unsafe(
      `create index if not exists ledger_genesis_by_${by} on ledger_genesis (${columns}) where ${ranked.key} > 0`,
    );
    onProgress();
  }
}

export interface Rank {
  name: string;
  /** A whole number, which only orders. */
  score: string;
}

/** Those that have any in this edition, largest first and then by name. */
export async function readRanks(
  sql: Queryable,
  by: Ranking,
  edition: number,
  vestingRate: bigint,
  after: Rank | undefined,
  limit: number,
): Promise<Rank[]> {
  const rate = by === "owned" ? vestingRate : FIRST_RATE;
  const [least, most] = rate < FIRST_RATE ? [rate, FIRST_RATE] : [FIRST_RATE, rate];
  const number = (value: bigint | string) => sql`${String(value)}::text::numeric`;
  const highest = BigInt(after?.score ?? NO_BOUND);
  const [lastScore, lastName] = [number(highest), after?.name ?? ""];
  const scoreOf = ({ blurt = "0", vests = "0" }: Ranked) =>
    sql`(${sql.unsafe(blurt)} * 1e15 + ${sql.unsafe(vests)} * ${number(rate)})`;

  // It steps from one group of like rows to the next, so that a million equal balances cost no more than one.
  function largest(ranked: Ranked, isGenesis: boolean) {
    const { key, unit } = ranked;
    const bound = (value: ReturnType<typeof number>) => (isGenesis ? sql`least(${value}, 9e18)::bigint` : value);
    const [indexed, columns] = [sql.unsafe(`(${key})`), groupOf(ranked)];
    const [group, order] = [sql.unsafe(columns.join()), sql.unsafe(`order by ${columns.join(" desc, ")} desc`)];
    const parts = sql.unsafe(columns.map((_, place) => `part${place}`).join());
    const score = scoreOf(ranked);
    const any = sql`from ${sql.unsafe(isGenesis ? "ledger_genesis" : "account_balances")} held where ${indexed} > 0`;
    const top = sql`${any} and ${indexed} <= ${bound(number((highest * FIRST_RATE) / (unit * least)))}`;
    const counts = isGenesis
      ? sql`not exists (select from account_balances where name = held.name offset 0)`
      : sql`since_edition <= ${edition}`;
    return sql`(
      with recursive enough as (
        select ${bound(sql`div(min(score), ${number((unit * most) / FIRST_RATE)})`)} as lowest from (
          select ${score} as score ${top} and (-${score}, name) > (-${lastScore}, ${lastName}) and ${counts} ${order} limit ${limit}
        ) first
      ), groups (${parts}, score) as (
        (select ${group}, ${score} ${top} ${order} limit 1)
        union all
        select next.* from groups, lateral (
          select ${group}, ${score} ${any} and (${group}) < (${parts}) ${order} limit 1
        ) next where part0 >= (select lowest from enough)
      )
      select name, score from (select * from groups where score <= ${lastScore} order by score desc offset 0) wanted, lateral (
        select name ${any} and (${group}) = (${parts}) and name > case when score = ${lastScore} then ${lastName} else '' end and ${counts}
        order by name limit ${limit}
      ) members order by score desc, name limit ${limit})`;
  }

  const genesis = GENESIS[by];
  const replaced = sql`
    select name, score from (
      select name, ${scoreOf(MOVED[by])} as score from earlier_balances
      where replaced_edition > ${edition} and since_edition <= ${edition} and ${sql.unsafe(MOVED[by].key)} > 0
    ) earlier where (-score, name) > (-${lastScore}, ${lastName})`;
  return await sql<Rank[]>`
    select name, score::text
    from (${largest(MOVED[by], false)} union all ${replaced} ${genesis ? sql`union all ${largest(genesis, true)}` : sql``}) ranked
    order by ranked.score desc, name limit ${limit}`;
}
