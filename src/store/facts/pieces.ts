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

export function readPieces(sql: Queryable, table: Table, { first, last }: BlockRange) {
  return sql<{ bucket: number; pieces: Buffer }[]>`
    select bucket, pieces from ${sql(table)} where bucket between ${bucketOf(first)} and ${bucketOf(last)}`;
}
