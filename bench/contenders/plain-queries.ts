import type { SQL } from "bun";

/** The index that the page needs is in the plain schema. This one answers the sums without visiting the table. */
export const TOTALS_INDEX = "create index on events (account, op_type) include (amount, vesting_amount)";

export function plainPage(sql: SQL, account: string, to = "infinity", limit = 50, lastBlock = 2 ** 31 - 1) {
  return sql`
    select account, role, op_type, block_num, block_seq, trx_id, op_in_trx, virtual_op,
      to_char(timestamp at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') as timestamp,
      amount::numeric(30, 3)::text, symbol, vesting_amount::text, vesting_symbol, counterparty, memo, author, permlink
    from events
    where account = ${account} and timestamp < ${to}::text::timestamptz and block_num <= ${lastBlock}
    order by events.timestamp desc, block_num desc, block_seq desc
    limit ${limit}`;
}

export async function plainTotals(sql: SQL, account: string) {
  const rows = await sql`
    select op_type, sum(amount)::numeric(30, 3)::text as amount, sum(vesting_amount)::text as vesting_amount,
      count(*)::integer as count
    from events
    where account = ${account}
      and op_type in ('author_reward', 'curation_reward', 'comment_benefactor_reward', 'claim_reward_balance')
    group by op_type`;
  return Object.fromEntries(rows.map(({ op_type, ...total }) => [op_type, total]));
}
