import type { WalletEvent } from "../../events/event.ts";
import { KIND_SLOTS, kindsOf } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";
import { EVENT_ROW, type EventRow, numberList, toWalletEvent } from "../event-row.ts";

export interface EventPlace {
  account: string;
  type: OpType;
  block: number;
}

/** For each place, that account's events of that type in that block, oldest first. Nothing between them is read. */
export async function readEventsAt(sql: Queryable, places: readonly EventPlace[]): Promise<WalletEvent[][]> {
  const found = places.map((): WalletEvent[] => []);
  if (places.length === 0) return found;
  const names = new Map<string, number>();
  const wanted = places.flatMap(({ account, type, block }, place) => {
    const name = names.getOrInsert(account, names.size + 1);
    return kindsOf(type).map(({ id }) => ({ place, name, kind: id, block }));
  });
  const list = (field: keyof (typeof wanted)[number]) =>
    sql`${numberList(wanted.map((one) => one[field]))}::text::integer[]`;
  const rows = await sql`
    select ${sql.unsafe(EVENT_ROW)}, wanted.place from (
      select array(
        select (select id from accounts where name = named.name)
        from string_to_table(${[...names.keys()].join()}, ',') with ordinality named(name, number) order by number
      ) as ids offset 0
    ) known, unnest(${list("place")}, ${list("name")}, ${list("kind")}, ${list("block")}) wanted(place, name, kind, block),
    lateral (
      select * from wallet_operation_events
      where stream = known.ids[wanted.name] * ${KIND_SLOTS}::integer + wanted.kind
        and position between position_of(wanted.block, 0) and position_of(wanted.block, 2147483647)
      -- Keeps the planner from turning the look-ups into a scan of the table.
      offset 0
    ) e`.values();
  for (const row of rows) {
    const place: number = row.at(-1);
    found[place]?.push(toWalletEvent((places[place] as EventPlace).account, row as EventRow));
  }
  return found.map((events) => events.sort((a, b) => a.block_seq - b.block_seq));
}
