import { pipeline } from "node:stream/promises";
import type { Queryable } from "../connection.ts";
import { numberList } from "../event-row.ts";

const LINES_PER_PAGE = 50_000;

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

/** The accounts after a name, as the lines that are hashed and sent. Undefined at the end. */
export async function readGenesisPage(
  sql: Queryable,
  after: string,
): Promise<{ text: string; last: string } | undefined> {
  const [page] = await sql<{ text: string; last: string }[]>`
    select string_agg(name || E'\\t' || balance || E'\\t' || power || E'\\n', '' order by name) as text, max(name) as last
    from (select * from ledger_genesis where name > ${after} order by name limit ${LINES_PER_PAGE}) page having count(*) > 0`;
  return page;
}

export async function* readGenesisText(sql: Queryable): AsyncGenerator<string> {
  for (let page = await readGenesisPage(sql, ""); page; page = await readGenesisPage(sql, page.last)) yield page.text;
}

/** Replaces the stored accounts with such lines. Returns the sum of their `power`. */
export async function copyGenesis(sql: Queryable, text: Buffer): Promise<bigint> {
  await clearGenesis(sql);
  await pipeline([text], await sql`copy ledger_genesis from stdin`.writable());
  const [{ power }] = await sql<[{ power: string }]>`select sum(power)::text as power from ledger_genesis`;
  return BigInt(power);
}
