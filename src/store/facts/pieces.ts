import type { BlockRange } from "../../events/event.ts";
import type { Queryable, Statement } from "../connection.ts";
import { hexList, numberList } from "../event-row.ts";

export const BUCKET_BLOCKS = 1024;

type Table = "block_production" | "block_transactions";

export function bucketOf(block: number): number {
  return Math.floor(block / BUCKET_BLOCKS);
}

/** One piece for each of some buckets. */
export function appendPieces(sql: Queryable, table: Table, pieces: ReadonlyMap<number, Buffer>): Statement {
  return sql`
    insert into ${sql(table)} as stored
    select unnest(${numberList([...pieces.keys()])}::text::integer[]), decode(string_to_table(${hexList([...pieces.values()])}, ','), 'hex')
    on conflict (bucket) do update set pieces = stored.pieces || excluded.pieces`;
}

/** In order. Once there are `mostBytes`, each further bucket has null. */
export function readPieces(sql: Queryable, table: Table, { first, last }: BlockRange, mostBytes = 2 ** 31) {
  return sql<{ bucket: number; pieces: Buffer | null }[]>`
    select bucket, case when sum(length(pieces)) over (order by bucket) - length(pieces) < ${mostBytes}::bigint then pieces end as pieces
    from ${sql(table)} where bucket between ${bucketOf(first)} and ${bucketOf(last)} order by bucket`;
}
