// Finds a block's events through the primary key. An index on the block number would slow every COPY, and take more disk.
import { BLOCK } from "../../events/batch.ts";
import type { BlockRange } from "../../events/event.ts";
import { kindsOf } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";
import { numberList } from "../event-row.ts";
import type { SortedEvents } from "../write/sorted-events.ts";
import type { DerivedTable, Differences } from "./table.ts";

const BUCKET_BLOCKS = 64;

/** For a `from` clause: the events of a range, as `e`, beside `wanted.account`, their account. */
export function eventsOf(sql: Queryable, { first, last }: BlockRange, ...onlyTypes: OpType[]) {
  return sql`
    (
      select unnest(streams) as stream, account from (
        -- One look-up of a name for all of an account's streams.
        select streams, (select name from accounts where id = account_id) as account from (
          select stream / 64 as account_id, array_agg(distinct stream) as streams from block_streams, unnest(streams) stream
          where bucket between ${Math.floor(first / BUCKET_BLOCKS)} and ${Math.floor(last / BUCKET_BLOCKS)}
            ${onlyTypes.length > 0 ? sql`and stream & 63 = any(${onlyTypes.flatMap(kindsOf).map(({ id }) => id)}::integer[])` : sql``}
          group by 1
        ) held offset 0
      ) named offset 0
    ) wanted, lateral (
      select ctid as place, * from wallet_operation_events
      where stream = wanted.stream and position between position_of(${first}, 0) and position_of(${last}, 2147483647)
      -- Keeps the planner from turning the look-ups into a scan of the table.
      offset 0
    ) e`;
}

export const blockStreams: DerivedTable = {
  name: "block_streams",

  add(sql, events) {
    const lists = streamsByBucket(events);
    const buckets = Object.keys(lists);
    return [
      sql`
        insert into block_streams as stored
        select unnest(${numberList(buckets)}::text::integer[]),
          unnest(string_to_array(${Object.values(lists).map(numberList).join(" ")}, ' '))::integer[]
        on conflict (bucket) do update set streams = array(select distinct unnest(stored.streams || excluded.streams))`,
    ];
  },

  // A stream too many costs one look-up.
  remove: () => [],

  async verify(sql, repair) {
    const [found] = await sql<[Differences]>`
      with lacking as (
        select block_at(position) / ${BUCKET_BLOCKS}::integer as bucket, stream from wallet_operation_events
        except select bucket, unnest(streams) from block_streams
      ), mended as (
        insert into block_streams as stored select bucket, array_agg(stream) from lacking where ${repair} group by 1 order by 1
        on conflict (bucket) do update set streams = stored.streams || excluded.streams
      )
      select count(*)::integer,
        to_json(array(select 'blocks from ' || bucket * ${BUCKET_BLOCKS}::integer from lacking limit 5)) as examples
      from lacking`;
    return found;
  },
};

function streamsByBucket(events: SortedEvents): Record<number, number[]> {
  const { order, streams } = events;
  const blocks = events.column(BLOCK);
  const firstBucket = Math.floor((blocks[0] ?? 0) / BUCKET_BLOCKS);
  const lists: number[][] = Array.from(
    { length: Math.floor((blocks.at(-1) ?? 0) / BUCKET_BLOCKS) - firstBucket + 1 },
    () => [],
  );
  for (let place = 0; place < order.length; place++) {
    const event = order[place] as number;
    const list = lists[(((blocks[event] as number) / BUCKET_BLOCKS) | 0) - firstBucket] as number[];
    if (list.length === 0 || list[list.length - 1] !== streams[event]) list.push(streams[event] as number);
  }
  return Object.fromEntries(lists.flatMap((list, index) => (list.length > 0 ? [[firstBucket + index, list]] : [])));
}
