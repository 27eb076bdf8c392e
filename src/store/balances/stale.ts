import type { Queryable, Statement } from "../connection.ts";

/** Balances that are further behind the ledger are all read again, so that a build need not say whom it has changed. */
export const MOST_BLOCKS_STALE = 100_000;

/** Part of the transaction that changes these accounts, with the ledger at this height. */
export function markStale(sql: Queryable, names: readonly string[], height?: number): Statement {
  return sql`
    insert into stale_balances select json_array_elements_text(${JSON.stringify(names)}::text::json)
    where ${height ?? null}::integer is null or exists (select from balances_state where block_num >= ${height ?? null}::integer - ${MOST_BLOCKS_STALE}::integer)`;
}
