// Every account's newest balances as numbers, for ranking and for SQL. They are read from the ledger and its checks.
import { FIELDS, type Field } from "../../ledger/balances.ts";
import { TREASURY } from "../../ledger/state.ts";
import { readCheckedAccounts } from "../adjustments/accounts.ts";
import type { Queryable, Statement } from "../connection.ts";
import { withUnlisted } from "../ledger/entries.ts";
import { unlistedPay } from "../ledger/pay.ts";
import { type LedgerState, readLedgerState } from "../ledger/state.ts";
import { blockOfEdition, editionsAfter, readEditions } from "./editions.ts";
import { MOST_BLOCKS_STALE } from "./stale.ts";
import { indexGenesis } from "./top.ts";

const ACCOUNTS_PER_READ = 2000;
const AT_GENESIS: Partial<Record<Field, string>> = { balance: "balance", vesting_shares: "power * 1000::numeric" };

/** Brings them up to the ledger, in one transaction. `onProgress` is called while that goes on. */
export async function refreshBalances(sql: Queryable, onProgress: () => void = () => {}): Promise<void> {
  const [, , [queued]] = await sql.batch([
    sql`begin isolation level repeatable read`,
    // Before the snapshot is taken, so that it has all that another refresh did.
    sql`lock table balances_state in exclusive mode`,
    sql`select from stale_balances limit 1`,
  ]);
  const [state, before] = await Promise.all([readLedgerState(sql), readEditions(sql)]);
  const stored = before?.isValid ? blockOfEdition(before.newest) : undefined;
  if (state.height === 0 || (stored === state.height && !queued)) return void (await sql`rollback`);

  const isWhole = stored === undefined || stored < state.height - MOST_BLOCKS_STALE;
  const { oldest, newest } = editionsAfter(before, state.height, isWhole);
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
    if (!isWhole) await keepEarlier(sql, newest, names);
    await storeBalances(sql, state, newest, names);
    more = names.length === ACCOUNTS_PER_READ;
  }
  await sql.batch([
    sql`delete from stale_balances`,
    sql`delete from earlier_balances where replaced_edition <= ${oldest} or ${isWhole}`,
    sql`delete from balances_state`,
    sql`
      insert into balances_state select ${state.height}, ${String(state.pay.row?.last.rate)}::text::numeric, epoch, generation, ${newest}, ${oldest}
      from projections, check_state where name = 'ledger'`,
    sql`commit`,
  ]);
}

/** Before these accounts' rows are replaced. One without a row has held what the genesis file gave it. */
function keepEarlier(sql: Queryable, edition: number, names: readonly string[]): Statement {
  const fields = sql.unsafe(FIELDS.join());
  const atGenesis = sql.unsafe(FIELDS.map((field) => AT_GENESIS[field] ?? "0").join());
  return sql`
    insert into earlier_balances (name, ${fields}, since_edition, replaced_edition)
    select held.*, ${edition} from json_array_elements_text(${JSON.stringify(names)}::text::json) wanted, lateral (
      select name, ${fields}, since_edition from account_balances where name = wanted
      union all select name, ${atGenesis}, 0 from ledger_genesis where name = wanted
      order by since_edition desc limit 1
    ) held`;
}

/** An account whose opening is not known yet gets no row. */
async function storeBalances(
  sql: Queryable,
  { height, pay }: LedgerState,
  edition: number,
  names: readonly string[],
): Promise<void> {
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
      insert into account_balances (${columns}, since_edition)
      select ${columns}, ${edition} from json_populate_recordset(null::account_balances, ${`[${rows}]`}::text::json)`,
  ]);
}
