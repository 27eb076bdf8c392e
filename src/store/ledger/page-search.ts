// Finds an account's stored pages: by block, or by what a filter asks for.
import { type EntryKind, KIND_IDS } from "../../ledger/entry.ts";
import { VarintWriter } from "../../runtime/varints.ts";
import type { Queryable } from "../connection.ts";
import { numberList } from "../event-row.ts";
import { type Gathering, readList } from "../read/gathering.ts";
import { type EntryFilter, ERA_BITS, hashesOfFilter, keyedBlocks, UNKEYED_PAGES } from "./keys.ts";
import type { PackedPage } from "./pages.ts";

export interface PageSearch {
  account: string;
  /** The newest page that is wanted, by its first block and then its number. */
  upTo: { block: number; page: number };
  /** The block at which the search ends. */
  downTo: number;
  limit: number;
}

/** Newest first. */
export async function readNewestPages(
  sql: Queryable,
  search: PageSearch,
  gathering?: Gathering,
): Promise<PackedPage[]> {
  async function readAll(searches: readonly PageSearch[]): Promise<PackedPage[][]> {
    const asked = searches.map(({ account, upTo, downTo, limit }, place) => ({
      place,
      account,
      ...upTo,
      downTo,
      limit,
    }));
    const rows = await sql<(PackedPage & { place: number })[]>`
      select place, found.* from json_to_recordset(${JSON.stringify(asked)}::text::json)
        asked (place integer, account text, block integer, page integer, "downTo" integer, "limit" integer), lateral (
          select page, first_block as "firstBlock", entries from ledger_pages
          where account = asked.account and (first_block, page) <= (asked.block, asked.page) and first_block >= coalesce((
            select max(first_block) from ledger_pages where "downTo" > 0 and account = asked.account and first_block < "downTo"), 0)
          order by first_block desc, page desc limit asked."limit"
        ) found order by place, found.page desc`;
    const pages = searches.map((): PackedPage[] => []);
    for (const row of rows) pages[row.place]?.push(row);
    return pages;
  }
  return (await readList(gathering, "pages", [search], readAll))[0] as PackedPage[];
}

/** The same for a filter, and the kinds that the account has in its pages with keys. Some pages without a matching entry come too. */
export function searchPages(
  sql: Queryable,
  { account, upTo, downTo, limit }: PageSearch,
  filter: EntryFilter,
  keyedKinds: readonly EntryKind[],
) {
  const lowest = sql`coalesce((select max(first_block) from ledger_pages where account = ${account} and first_block < ${downTo}), 0)`;
  const inRange = sql`(first_block, page) <= (${upTo.block}, ${upTo.page}) and first_block >= ${lowest}`;
  const newest = sql`order by first_block desc, page desc limit ${limit}`;
  if (filter.trxId)
    return sql<PackedPage[]>`
      select page, first_block as "firstBlock", entries from ledger_pages
      where account = ${account} and ${inRange} and position(${Buffer.from(filter.trxId, "hex")}::bytea in entries) > 0 ${newest}`;
  const hashes = hashesOfFilter(account, filter, keyedKinds);
  const kinds = filter.kinds?.reduce((bits, kind) => bits + 2 ** KIND_IDS[kind], 0) ?? -1;
  const [text, packedText] = [filter.memo ?? filter.counterparty, new VarintWriter()];
  if (text !== undefined) packedText.text(text);
  return sql<PackedPage[]>`
    select page, first_block as "firstBlock", entries from (
      select distinct first_block, page
      from (select ${lowest} as lowest, ${upTo.block}::integer as highest offset 0) scope, unnest(${numberList(hashes)}::text::bigint[]) wanted (hash), lateral (
        select first_block, page
        from generate_series(${sql.unsafe(`highest >> ${ERA_BITS}, lowest >> ${ERA_BITS}`)}, -1) with ordinality eras (era, turn), lateral (
          select first_block, page from (${sql.unsafe(keyedBlocks("hash", "era", "lowest", "highest"))}) keys, lateral (
            select first_block, page from ledger_pages
            where account = ${account} and first_block = keys.block and page between ${UNKEYED_PAGES} and ${upTo.page} offset 0
          ) started
          order by key desc, page desc limit ${limit}
        ) in_era
        order by turn, page desc limit ${limit}
      ) keyed
      union all
      select first_block, page from (
        select * from ledger_pages where account = ${account} order by first_block, page limit ${UNKEYED_PAGES}
      ) unkeyed
      where ${inRange} and kinds & ${String(kinds)}::text::bigint <> 0 and position(${packedText.bytes}::bytea in entries) > 0
      ${newest}
    ) found, lateral (
      select entries from ledger_pages where account = ${account} and first_block = found.first_block and page = found.page offset 0
    ) held
    order by page desc`;
}

/** By place in the list, for each account and each of its blocks, the last page that starts no later. Oldest first, and each once. */
export async function readPagesHolding(
  sql: Queryable,
  wanted: readonly { account: string; blocks: readonly number[] }[],
): Promise<Map<number, PackedPage[]>> {
  const blocks = wanted.flatMap((one) => one.blocks);
  if (blocks.length === 0) return new Map();
  const places = wanted.flatMap((one, place) => one.blocks.map(() => place + 1));
  const rows = await sql<(PackedPage & { place: number })[]>`
    select place - 1 as place, page, first_block as "firstBlock", (
      select entries from ledger_pages where account = held.account and first_block = held.first_block and page = held.page
    ) from (
      select distinct on (place, page) place, found.*
      from (select string_to_array(${wanted.map(({ account }) => account).join()}, ',') as names offset 0) known,
        unnest(${numberList(places)}::text::integer[], ${numberList(blocks)}::text::integer[]) wanted (place, block), lateral (
          select account, first_block, page from ledger_pages where account = names[place] and first_block <= wanted.block
          order by first_block desc, page desc limit 1
        ) found order by place, page
    ) held order by held.place, page`;
  return Map.groupBy(rows, ({ place }) => place);
}

/** From the last page that starts no later than `first` to the last that starts no later than `last`. */
export function readPagesOver(sql: Queryable, account: string, first: number, last: number) {
  return sql<PackedPage[]>`
    select page, first_block as "firstBlock", entries from ledger_pages
    where account = ${account} and first_block between
      coalesce((select max(first_block) from ledger_pages where account = ${account} and first_block <= ${first}), 0) and ${last}
    order by first_block, page`;
}
