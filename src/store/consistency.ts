// Checks of what is derived from the events against the events themselves. Each reads the whole events table.
import { TYPE_SLOTS } from "../events/operations.ts";
import type { Queryable } from "./connection.ts";
import { BUCKET_BLOCKS } from "./derived/block-streams.ts";
import { listSums, REWARD_TYPE_IDS } from "./derived/daily-rewards.ts";

/** A table of sums, with the SQL that gives its rows from the events. */
export interface SumTable {
  name: string;
  keys: string;
  keysOfEvent: string;
  columns: string;
  overEvents: string;
  /** Which events count. */
  where: string;
  /** A row's key as a person would name it. */
  label: string;
  /** Values for `columns` in a row that sums nothing. */
  nothing: string;
}

export const SUM_TABLES: readonly SumTable[] = [
  {
    name: "daily_rewards",
    keys: "account_id, day",
    keysOfEvent: 'account_id, "timestamp"::date',
    columns: listSums(({ name }) => name),
    overEvents: listSums(({ overEvents }) => overEvents),
    where: `op_type in (${REWARD_TYPE_IDS})`,
    label: "concat((select name from accounts where id = account_id), ' on ', day)",
    nothing: listSums(() => "null"),
  },
  {
    name: "hourly_counts",
    keys: "hour, op_type",
    keysOfEvent: `date_trunc('hour', "timestamp"), op_type`,
    columns: "count",
    overEvents: "count(*)",
    where: "true",
    label: "concat('type ', op_type, ' at ', hour)",
    nothing: "0",
  },
];

export interface WrongSums {
  count: number;
  examples: string[];
}

/** One statement, so one snapshot. `keys` lists the rows that differ, for `mendSums`. */
export async function findWrongSums(sql: Queryable, table: SumTable): Promise<WrongSums & { keys: string }> {
  const { name, keys, keysOfEvent, columns, overEvents, where, label } = table;
  const [found] = await sql.unsafe<[WrongSums & { keys: string }]>(`
    with wrong as (
      select ${keys} from (select ${keys}, ${columns} from ${name}) stored
      full join (select ${keysOfEvent}, ${overEvents} from wallet_operation_events where ${where} group by 1, 2)
        added (${keys}, ${columns}) using (${keys})
      where ${rowOf("stored", columns)} is distinct from ${rowOf("added", columns)}
    )
    select count(*)::integer as count, coalesce(json_agg(wrong), '[]')::text as keys,
      to_json(array(select ${label} from wrong order by ${keys} limit 5)) as examples
    from wrong`);
  return found;
}

/** Adds the rows up again. Writers may run: whoever has touched a row commits before its lock is had here. */
export async function mendSums(sql: Queryable, table: SumTable, wrongKeys: string): Promise<void> {
  const { name, keys, keysOfEvent, columns, overEvents, where, nothing } = table;
  const wrong = `select ${keys} from json_populate_recordset(null::${name}, $1::text::json)`;
  const statements = [
    `insert into ${name} (${keys}, ${columns}) select ${keys}, ${nothing} from (${wrong}) wrong order by ${keys}
      on conflict (${keys}) do update set (${columns}) = row(${nothing})`,
    `delete from ${name} where (${keys}) in (${wrong})`,
    `insert into ${name} (${keys}, ${columns}) select ${keysOfEvent}, ${overEvents} from wallet_operation_events
      where ${where} and (${keysOfEvent}) in (${wrong}) group by 1, 2`,
  ];
  await sql.batch([sql`begin`, ...statements.map((statement) => sql.unsafe(statement, [wrongKeys])), sql`commit`]);
}

/** Counts the keys of stored events that `block_keys` lacks, and with `mend` adds them. */
export async function checkBlockKeys(sql: Queryable, mend: boolean): Promise<number> {
  const [{ count }] = await sql<[{ count: number }]>`
    with lacking as (
      select block_num / ${BUCKET_BLOCKS}::integer as bucket,
        account_id * ${TYPE_SLOTS}::integer + op_type as key from wallet_operation_events
      except select bucket, unnest(keys) from block_keys
    ), mended as (
      insert into block_keys as stored select bucket, array_agg(key) from lacking where ${mend} group by 1 order by 1
      on conflict (bucket) do update set keys = stored.keys || excluded.keys
    )
    select count(*)::integer as count from lacking`;
  return count;
}

function rowOf(alias: string, columns: string): string {
  return `row(${columns.replace(/\w+/g, `${alias}.$&`)})`;
}
