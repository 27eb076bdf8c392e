import type { BlockRange } from "../../events/event.ts";
import { gapsIn } from "../../events/ranges.ts";
import type { Queryable } from "../connection.ts";
import { readCoverage } from "../coverage.ts";
import { LEDGER, ledgerHeight } from "../ledger/state.ts";
import { readProgress } from "../projections.ts";
import { readLeases } from "../write/leases.ts";
import type { Window } from "./window.ts";

/** What an operator wants to know of a database. */
export interface Overview {
  window: Window;
  chainId: string | null;
  runs: BlockRange[];
  /** Between block 1 and the highest stored. */
  gaps: BlockRange[];
  leases: BlockRange[];
  repairedBlocks: number;
  /** `behind` counts the stored blocks that the ledger could take in and has not. */
  ledger: { height: number; behind: number };
}

export async function readOverview(sql: Queryable, window: Window): Promise<Overview> {
  const [{ chainId, runs }, leases, [{ repaired }], height, { available }] = await Promise.all([
    readCoverage(sql),
    readLeases(sql),
    sql<[{ repaired: number }]>`select repaired_blocks as repaired from indexer_state`,
    ledgerHeight(sql),
    readProgress(sql, LEDGER),
  ]);
  const gaps = gapsIn({ first: 1, last: runs.at(-1)?.last ?? 0 }, runs);
  const ledger = { height, behind: Math.max(0, available - height) };
  return { window, chainId, runs, gaps, leases: [...leases], repairedBlocks: repaired, ledger };
}

export interface TableSize {
  name: string;
  /** The planner's estimate. */
  rows: number;
  tableBytes: number;
  indexBytes: number;
}

export async function readTableSizes(sql: Queryable): Promise<TableSize[]> {
  return sql<TableSize[]>`
    select relname as name, greatest(reltuples, 0)::float8 as rows, pg_table_size(oid)::float8 as "tableBytes",
      pg_indexes_size(oid)::float8 as "indexBytes"
    from pg_class where relnamespace = current_schema()::regnamespace and relkind = 'r' order by relname`;
}
