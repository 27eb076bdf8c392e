import type { Queryable } from "../connection.ts";
import { numberList } from "../event-row.ts";

export interface GenesisLine {
  name: string;
  balance: bigint;
  power: bigint;
}

/** Not `truncate`, which would hold up every reader while a file is loaded. */
export function clearGenesis(sql: Queryable) {
  return sql`delete from ledger_genesis`;
}

/** Returns a name that was stored already, if there is one. */
export async function insertGenesis(sql: Queryable, lines: readonly GenesisLine[]): Promise<string | undefined> {
  const list = (field: "balance" | "power"): string => numberList(lines.map((line) => line[field]));
  const stored = await sql`
    insert into ledger_genesis
    select json_array_elements_text(${JSON.stringify(lines.map(({ name }) => name))}::text::json),
      unnest(${list("balance")}::text::bigint[]), unnest(${list("power")}::text::bigint[])
    on conflict do nothing returning name`.values();
  if (stored.length === lines.length) return undefined;
  const fresh = new Set(stored.flat());
  return lines.find(({ name }) => !fresh.delete(name))?.name;
}

export async function countGenesis(sql: Queryable): Promise<number> {
  const [{ count }] = await sql<[{ count: number }]>`select count(*)::integer from ledger_genesis`;
  return count;
}

export async function namesNotInGenesis(sql: Queryable, names: readonly string[]): Promise<string[]> {
  const rows = await sql`
    select wanted from json_array_elements_text(${JSON.stringify(names)}::text::json) wanted
    where not exists (select from ledger_genesis where name = wanted offset 0)`.values();
  return rows.flat();
}
