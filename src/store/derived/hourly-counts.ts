import { SECONDS } from "../../events/batch.ts";
import { KIND_SLOTS, typeIdOf } from "../../events/kinds.ts";
import { HOUR_SECONDS } from "../../events/time.ts";
import { numberList } from "../event-row.ts";
import type { SortedEvents } from "../write/sorted-events.ts";
import { SumTable } from "./sums.ts";
import type { DerivedTable } from "./table.ts";

const name = "hourly_counts";
const table = new SumTable({
  name,
  keys: { hour: "to_timestamp(unix_time(e.seconds) / 3600 * 3600)", op_type: "((e.stream & 63) / 2)::smallint" },
  sums: { count: "count(*)" },
  where: "true",
  label: "concat('type ', op_type, ' at ', hour)",
});

/** How many events of each type each UTC hour holds. */
export const hourlyCounts: DerivedTable = {
  name,
  add(sql, events) {
    const rows = [...countByHour(events)].flatMap(([hour, counts]) =>
      [...counts].flatMap((count, type) => (count > 0 ? { hour, type, count } : [])),
    );
    const list = (field: keyof (typeof rows)[number]): string => numberList(rows.map((row) => row[field]));
    return [
      table.addRows(
        sql,
        sql`
          select to_timestamp(unnest(${list("hour")}::text::float8[]) * 3600),
            unnest(${list("type")}::text::smallint[]), unnest(${list("count")}::text::integer[])`,
      ),
    ];
  },
  remove: (sql, range) => table.remove(sql, range),
  verify: (sql, repair) => table.verify(sql, repair),
};

/** For each hour, a count for each type id. */
function countByHour(events: SortedEvents): Map<number, Int32Array> {
  const hours = new Map<number, Int32Array>();
  const seconds = events.column(SECONDS);
  let hour = -1;
  let counts: Int32Array = new Int32Array();
  for (let event = 0; event < seconds.length; event++) {
    if (Math.floor((seconds[event] as number) / HOUR_SECONDS) !== hour) {
      hour = Math.floor((seconds[event] as number) / HOUR_SECONDS);
      counts = hours.get(hour) ?? new Int32Array(typeIdOf(KIND_SLOTS));
      hours.set(hour, counts);
    }
    (counts[typeIdOf((events.streams[event] as number) % KIND_SLOTS)] as number)++;
  }
  return hours;
}
