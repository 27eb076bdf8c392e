import type { Queryable } from "../connection.ts";

/**
 * A count of the table and index pages that this connection has looked at. The difference within one transaction
 * measures the work in between, and unlike time it does not grow while the database stalls.
 */
export async function readPagesVisited(sql: Queryable): Promise<number> {
  const [{ pages }] = await sql<[{ pages: number }]>`
    select coalesce(sum(pg_stat_get_xact_blocks_fetched(oid)), 0)::float8 as pages from pg_class
    -- The system's own objects have lower ids.
    where oid >= 16384`;
  return pages;
}
