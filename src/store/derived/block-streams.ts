import type { BlockRange } from "../../events/event.ts";
import { TYPE_SLOTS } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";

export const BUCKET_BLOCKS = 64;

/** The accounts and types that each bucket of blocks has in one write. They must be added in key order. */
export class BlockKeys {
  private readonly buckets = new Map<number, number[]>();

  add(block: number, account: number, typeId: number): void {
    const key = account * TYPE_SLOTS + typeId;
    const bucket = (block / BUCKET_BLOCKS) | 0;
    const keys = this.buckets.get(bucket);
    if (!keys) this.buckets.set(bucket, [key]);
    else if (keys[keys.length - 1] !== key) keys.push(key);
  }

  upsert(sql: Queryable) {
    const lists = [...this.buckets.values()].map((keys) => `"{${keys.join()}}"`);
    return sql`
      insert into block_keys as stored
      select bucket, keys::integer[]
      from unnest(${[...this.buckets.keys()]}::integer[], ${`{${lists.join()}}`}::text::text[]) added (bucket, keys)
      order by bucket
      on conflict (bucket) do update set keys = array(select distinct unnest(stored.keys || excluded.keys))`;
  }
}

/** For a `from` clause: the events of a range, as `e`, each found through the primary key. */
export function eventsOf(sql: Queryable, { first, last }: BlockRange, onlyType?: number) {
  const slots = sql.unsafe(String(TYPE_SLOTS));
  return sql`
    (
      select distinct unnest(keys) as key from block_keys
      where bucket between ${Math.floor(first / BUCKET_BLOCKS)} and ${Math.floor(last / BUCKET_BLOCKS)}
    ) wanted, lateral (
      select ctid as place, * from wallet_operation_events
      where account_id = key / ${slots} and op_type = (key % ${slots})::smallint and block_num between ${first} and ${last}
        ${onlyType === undefined ? sql`` : sql`and key % ${slots} = ${onlyType}`}
      -- Keeps the planner from turning the look-ups into a scan of the table.
      offset 0
    ) e`;
}
