// Every account's newest balances as numbers, for ranking and for SQL. They are read from the ledger and its checks.
import { FIELDS } from "../../ledger/balances.ts";
import { TREASURY } from "../../ledger/state.ts";
import { readCheckedAccounts } from "../adjustments/accounts.ts";
import type { Queryable } from "../connection.ts";
import { withUnlisted } from "../ledger/entries.ts";
import { unlistedPay } from "../ledger/pay.ts";
import { type LedgerState, readLedgerState } from "../ledger/state.ts";
import { MOST_BLOCKS_STALE } from "./stale.ts";
import { indexGenesis } from "./top.ts";

const ACCOUNTS_PER_READ = 2000;

/** Brings them up to the ledger, in one transaction. `onProgress` is called while that goes on. */
export async function refreshBalances(sql: Queryable, onProgress: () => void = () => {}): Promise<void> {
  const [, , [stored], [queued]] = await sql.batch([
    sql`begin isolation level repeatable read`,
    // Before the snapshot is taken, so that it has all that another refresh did.
    sql`lock table balances_state in exclusive mode`,
    sql`select block_num from valid_balances_state`,
    sql`select from stale_balances limit 1`,
  ]);
  const state = await readLedgerState(sql);
  if (state.height === 0 || (stored?.block_num === state.height && !queued)) return void (await sql`rollback`);

  const isWhole = !stored || stored.block_num < state.height - MOST_BLOCKS_STALE;
  if (isWhole) {
    await sql`delete from account_balances`;
    await indexGenesis(sql, onProgress);
  }
  await sql`
    declare stale no scroll cursor for select name from stale_balances union select ${TREASURY}::text
    union select name from ledger_accounts where ${isWhole}
    union select name from account_checks where ${isWhole} and (unexplained or build <> ${state.build} or ${state.genesis === null})`;
  for (let more = true; more; onProgress()) {
    const names = (await sql.unsafe(`fetch ${ACCOUNTS_PER_READ} from stale`).values()).flat();
    await storeBalances(sql, state, names);
    more = names.length === ACCOUNTS_PER_READ;
  }
  await sql.batch([
    sql`delete from stale_balances`,
    sql`delete from balances_state`,
    sql`
      insert into balances_state select ${state.height}, ${String(state.pay.row?.last.rate)}::text::numeric, epoch, generation
      from projections, check_state where name = 'ledger'`,
    sql`commit`,
  ]);
}

/** An account whose opening is not known yet gets no row. */
async function storeBalances(sql: Queryable, { height, pay }: LedgerState, names: readonly string[]): Promise<void> {
  const { accounts } = await readCheckedAccounts(sql, names);
  const rate = pay.row?.last.rate as bigint;
  const rows: string[] = [];
  for (const [name, { kept, adjustments, checkedBlock }] of accounts) {
    if (!adjustments.opening || (kept.unknown && checkedBlock === 0)) continue;
    const balances = adjustments.balancesAt(withUnlisted(kept.page.sums, name, unlistedPay(pay, name), rate), height);
    rows.push(`{"name":${JSON.stringify(name)},${FIELDS.map((field) => `"${field}":${balances[field]}`)}}`);
  }
  const columns = sql.unsafe(`name, ${FIELDS}`);
  await sql.batch([
    sql`delete from account_balances where name = any(array(select json_array_elements_text(${JSON.stringify(names)}::text::json)))`,
    sql`
      insert into account_balances (${columns})
      select ${columns} from json_populate_recordset(null::account_balances, ${`[${rows}]`}::text::json)`,
  ]);
}
