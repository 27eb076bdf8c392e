// The leaves of the two trees of balances.
import type { Queryable, Statement } from "../connection.ts";
import { numberList } from "../event-row.ts";

export interface StatedBalances {
  height: number;
  bucket: number;
  name: string;
  /** Null where they are those of the genesis again. */
  figures: string | null;
}

export function addStatedBalances(sql: Queryable, rows: readonly StatedBalances[]): Statement {
  return sql`
    insert into stated_balances select * from json_populate_recordset(null::stated_balances, ${JSON.stringify(rows)}::text::json)`;
}

/** Oldest first. */
export function readStatedBalances(sql: Queryable, buckets: readonly number[], height: number) {
  return sql<StatedBalances[]>`
    select * from stated_balances where bucket = any(${numberList(buckets)}::text::smallint[]) and height <= ${height} order by height`;
}

/** Drops the rows that only statements below `oldestKept` need. Up to `pruned` that has been done. */
export function pruneStatedBalances(sql: Queryable, pruned: number, oldestKept: number): Statement {
  return sql`
    delete from stated_balances where ctid = any(array(
      select old.ctid from stated_balances newer, lateral (
        select ctid from stated_balances where bucket = newer.bucket and name = newer.name and height < newer.height offset 0
      ) old
      where newer.height > ${pruned} and newer.height <= ${oldestKept}
    ))`;
}

export function addGenesisBucket(sql: Queryable, bucket: number, root: string, lines: readonly string[]): Statement {
  return sql`insert into genesis_buckets values (${bucket}, decode(${root}, 'hex'), ${lines.join("\n")})`;
}

export async function readGenesisBucket(sql: Queryable, bucket: number): Promise<string[]> {
  const [row] = await sql<{ accounts: string }[]>`select accounts from genesis_buckets where bucket = ${bucket}`;
  return row?.accounts.split("\n") ?? [];
}

/** By bucket. An empty one is left out. */
export async function readGenesisRoots(sql: Queryable): Promise<Map<number, string>> {
  const rows = await sql`select bucket, encode(root, 'hex') from genesis_buckets`.values();
  return new Map(rows as unknown as [number, string][]);
}
