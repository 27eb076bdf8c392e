import { deepStrictEqual as same } from "node:assert";
import type { SQL } from "bun";
import { plainPage, plainTotals } from "../contenders/plain-queries.ts";

export const ACCOUNTS = 500;
/** In the ledger's chain each account gets 1 VESTS so many times. */
export const REWARDS_EACH = 100;

export interface Params {
  account?: string;
  to?: string;
  at?: string;
}

/** The wide table, and the last block before the run. */
interface Truth {
  sql: SQL;
  head: number;
}

/** What can be asked, and how its answer is checked. */
export const CHECKS = {
  async get_wallet_history(answer, { account, to }: Params, { sql, head }: Truth) {
    const { indexed_block } = answer.indexer;
    const rows = await plainPage(sql, account, to, 51, indexed_block);
    const items = answer.items.map(({ request_id: _, id: __, ...item }) => item);
    const expected = rows.slice(0, 50).map((row) => ({ ...row }));
    if (!Bun.deepEquals(items, [...expected])) same(items, [...expected]);
    same([answer.account, answer.next_cursor !== null, indexed_block >= head], [account, rows.length > 50, true]);
  },
  async get_reward_totals(answer, { account }: Params, { sql, head }: Truth) {
    const totals = Object.entries<Record<string, unknown>>(answer.totals)
      .filter(([, { count }]) => count !== 0)
      .map(([type, { amount = null, vesting_amount, count }]) => [type, { amount, vesting_amount, count }]);
    same([Object.fromEntries(totals), answer.indexer.indexed_block], [await plainTotals(sql, account), head]);
  },
  get_status(answer, _params: Params, { head }: Truth) {
    same([answer.first_block, answer.indexed_block, answer.complete], [1, head, true]);
  },
  async get_ledger({ items }, { account }: Params, { sql }: Truth) {
    for (const entry of items.filter(({ block_seq }) => block_seq !== null).slice(0, 2)) {
      const [event] = await sql`
        select op_type, memo from events where account = ${account} and block_num = ${entry.block_num} and block_seq = ${entry.block_seq}`;
      same([entry.kind, entry.memo], [event.op_type, event.memo]);
    }
    same(items[0].balances.reward_vesting_balance, await unclaimed(sql, account, items[0].block_num));
  },
  async get_balances(answer, { account, at }: Params, { sql, head }: Truth) {
    if (at) return same(answer.balances.reward_vesting_balance, await unclaimed(sql, account, answer.block_num));
    same(
      [answer.account, answer.block_num, answer.balances.reward_vesting_balance],
      [account, head, `${REWARDS_EACH}.000000`],
    );
  },
};

async function unclaimed(sql: SQL, account: string, block: number): Promise<string> {
  const [{ vests }] = await sql`
    select coalesce(sum(case op_type when 'claim_reward_balance' then -vesting_amount else vesting_amount end), 0)::numeric(30, 6)::text as vests
    from events where account = ${account} and op_type like '%reward%' and block_num <= ${block}`;
  return vests;
}
