import { deadlineOf, type Position, type PositionKey, type PositionList } from "../../ledger/positions.ts";
import type { Queryable, Statement } from "../connection.ts";
import { fromJson, toJson } from "./packing.ts";

/** The numbers under which the lists are stored. */
const LIST_IDS: Record<PositionList, number> = {
  delegations_out: 1,
  delegations_in: 2,
  expiring_delegations: 3,
  savings_withdrawals: 4,
  escrows: 5,
};
export const POSITION_LISTS = Object.keys(LIST_IDS) as PositionList[];

interface Row {
  account: string;
  list: number;
  key: string;
  value: string;
}

/** A number is padded, so that keys sort as text. No account's name starts with a digit. */
export function storedKey([, , key]: PositionKey): string {
  return typeof key === "number" ? String(key).padStart(10, "0") : key;
}

function rowOf(key: PositionKey): Omit<Row, "value"> {
  return { account: key[1], list: LIST_IDS[key[0]], key: storedKey(key) };
}

function toPosition({ account, list, key, value }: Row): Position {
  const name = POSITION_LISTS.find((known) => LIST_IDS[known] === list) as PositionList;
  return { key: [name, account, /^\d/.test(key) ? Number(key) : key], value: fromJson(value) };
}

/** Those of the keys that are open, and the escrows whose deadline is no later than `until`. */
export async function readPositions(sql: Queryable, keys: readonly PositionKey[], until: number): Promise<Position[]> {
  const rows = await sql<Row[]>`
    select * from (
      select stored.* from json_to_recordset(${JSON.stringify(keys.map(rowOf))}::text::json) wanted (account text, list smallint, key text), lateral (
        select * from ledger_positions where account = wanted.account and list = wanted.list and key = wanted.key limit 1
      ) stored
      union select * from ledger_positions where deadline <= ${until}
    ) found order by deadline desc`;
  return rows.map(toPosition);
}

export function storePositions(sql: Queryable, positions: readonly Position[]): Statement {
  const rows = positions.map((position) => ({
    ...rowOf(position.key),
    value: position.value === undefined ? null : toJson(position.value),
    deadline: deadlineOf(position),
  }));
  return sql`
    with changed as (select * from json_populate_recordset(null::ledger_positions, ${JSON.stringify(rows)}::text::json)), closed as (
      delete from ledger_positions where ctid = any(array(
        select (select ctid from ledger_positions where (account, list, key) = (changed.account, changed.list, changed.key))
        from changed where value is null
      ))
    )
    insert into ledger_positions select * from changed where value is not null
    on conflict (account, list, key) do update set value = excluded.value, deadline = excluded.deadline`;
}

/** Of each list that `after` has, the first so many whose stored keys follow the one given. */
export async function readPositionPages(
  sql: Queryable,
  account: string,
  after: Partial<Record<PositionList, string>>,
  limit: number,
): Promise<Position[]> {
  const wanted = Object.entries(after).map(([list, key]) => rowOf([list as PositionList, account, key]));
  const rows = await sql<Row[]>`
    select stored.* from json_to_recordset(${JSON.stringify(wanted)}::text::json) wanted (list smallint, key text), lateral (
      select * from ledger_positions where account = ${account} and list = wanted.list and key > wanted.key order by key limit ${limit}
    ) stored order by list, key`;
  return rows.map(toPosition);
}
