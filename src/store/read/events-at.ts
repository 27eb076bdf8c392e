import type { Position, WalletEvent } from "../../events/event.ts";
import { KIND_SLOTS, kindsOf } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";
import { EVENT_ROW, type EventRow, numberList, toWalletEvent } from "../event-row.ts";

export interface EventPlace extends Position {
  type: OpType;
  /** The event is one of theirs. */
  accounts: readonly string[];
}

/** The event at each place, by its primary key. */
export async function readEventsAt(
  sql: Queryable,
  places: readonly (EventPlace | undefined)[],
): Promise<(WalletEvent | undefined)[]> {
  const found = places.map((): WalletEvent | undefined => undefined);
  const names = new Map<string, number>();
  const wanted: { place: number; account: string; name: number; kind: number; block: number; seq: number }[] = [];
  for (const [place, at] of places.entries()) {
    if (!at) continue;
    for (const account of at.accounts)
      for (const { id: kind } of kindsOf(at.type))
        wanted.push({
          place,
          account,
          name: names.getOrInsert(account, names.size + 1),
          kind,
          block: at.block,
          seq: at.seq,
        });
  }
  if (wanted.length === 0) return found;
  const list = (field: "name" | "kind" | "block" | "seq") =>
    sql`${numberList(wanted.map((one) => one[field]))}::text::integer[]`;
  const rows = await sql`
    select ${sql.unsafe(EVENT_ROW)}, wanted.number::integer from (
      select array(
        select (select id from accounts where name = named.name)
        from string_to_table(${[...names.keys()].join()}, ',') with ordinality named(name, number) order by number
      ) as ids offset 0
    ) known, unnest(${list("name")}, ${list("kind")}, ${list("block")}, ${list("seq")}) with ordinality wanted(name, kind, block, seq, number),
    lateral (
      select * from wallet_operation_events
      where stream = known.ids[wanted.name] * ${KIND_SLOTS}::integer + wanted.kind and position = position_of(wanted.block, wanted.seq)
      -- Keeps the planner from turning the look-ups into a scan of the table.
      offset 0
    ) e`.values();
  for (const row of rows) {
    const { place, account } = wanted[row.at(-1) - 1] as (typeof wanted)[number];
    found[place] = toWalletEvent(account, row as EventRow);
  }
  return found;
}
