// Reads one account's entries, from its full pages and its open one alike.
import { MAX_INT32 } from "../../events/event.ts";
import type { Changes } from "../../ledger/balances.ts";
import { plainEntry } from "../../ledger/entry.ts";
import { addToBalanceSums, addToSums, balanceSums, noSums, type Sums } from "../../ledger/sums.ts";
import type { Queryable } from "../connection.ts";
import type { Gathering } from "../read/gathering.ts";
import type { KeptAccount } from "./accounts.ts";
import { type EntryFilter, letsAllThrough, matches } from "./keys.ts";
import { readNewestPages, readPagesHolding, readPagesOver, searchPages } from "./page-search.ts";
import { PAGE_ENTRIES, type PackedPage, type StoredEntry, unpackPage } from "./pages.ts";
import { dailyKindOf, isDaily, type Mark } from "./pay.ts";

const MOST_PAGES = 64;

/** A day's entry comes after all else in the day's last block. */
export function isWithin({ number, kind }: StoredEntry, mark: Mark): boolean {
  return number < mark.number || (number === mark.number && (mark.closesDay || !isDaily(kind)));
}

/** Booked sums, with the pay of the day that no entry lists yet. */
export function withUnlisted(sums: Sums, account: string, unlisted: Changes | undefined, rate: bigint): Sums {
  const total = [...sums];
  if (unlisted) addToSums(total, plainEntry(account, dailyKindOf(account), unlisted), rate);
  return total;
}

export interface SumsWanted {
  account: string;
  kept: KeptAccount;
  /** Rising. */
  marks: readonly Mark[];
}

/** The account's sums at each of these rising marks, unlisted pay included and its opening left out. */
export async function readSumsAt(
  sql: Queryable,
  account: string,
  kept: KeptAccount,
  marks: readonly Mark[],
): Promise<Sums[]> {
  return (await readSumsOfAll(sql, [{ account, kept, marks }]))[0] as Sums[];
}

/** The same for several accounts at once. */
export async function readSumsOfAll(sql: Queryable, wanted: readonly SumsWanted[]): Promise<Sums[][]> {
  const searches = wanted.map(({ account, kept: { page: open }, marks }) => {
    const below = open.count < PAGE_ENTRIES ? 0 : (open.packed?.firstBlock ?? open.lastBlock + 1);
    const blocks = [...new Set(marks.map(({ number }) => number))].filter((block) => block < below);
    // With more blocks than the account has pages, it is quicker to read all between.
    return { account, blocks, isWhole: blocks.length > Math.max(MOST_PAGES, open.count / PAGE_ENTRIES) };
  });
  const [found, ...whole] = await Promise.all([
    readPagesHolding(
      sql,
      searches.map((one) => (one.isWhole ? { ...one, blocks: [] } : one)),
    ),
    ...searches.map(
      ({ account, blocks, isWhole }) =>
        isWhole && readPagesOver(sql, account, blocks[0] as number, blocks.at(-1) as number),
    ),
  ]);
  return wanted.map((one, place) => sumsIn(one, whole[place] || (found.get(place) ?? [])));
}

function sumsIn({ account, kept: { page: open }, marks }: SumsWanted, stored: PackedPage[]): Sums[] {
  const { packed } = open;
  const pages = packed ? [...stored, packed] : stored;
  let [sums, entries, nextPage, nextEntry] = [noSums(), [] as StoredEntry[], 0, 0];
  return marks.map((mark) => {
    if (mark.number > open.lastBlock) return withUnlisted(open.sums, account, mark.unlisted, mark.rate);
    let page: PackedPage | undefined;
    while ((pages[nextPage]?.firstBlock ?? MAX_INT32) <= mark.number) page = pages[nextPage++];
    if (page) [{ sums, entries }, nextEntry] = [unpackPage(page), 0];
    for (let entry = entries[nextEntry]; entry && isWithin(entry, mark); entry = entries[++nextEntry])
      addToSums(sums, entry, entry.rate);
    return withUnlisted(sums, account, mark.unlisted, mark.rate);
  });
}

export interface EntrySearch {
  /** The newest block that is wanted, and the index before which its entries are. */
  block: number;
  before?: number;
  /** The oldest block that is wanted. */
  downTo: number;
  filter?: EntryFilter;
  /** How many the caller is likely to take. */
  expected?: number;
}

export interface SummedEntry {
  entry: StoredEntry;
  /** Its `balanceSums`: the account's after it, unlisted pay included. */
  sums: Sums;
}

/** Newest first, a page at a time. */
export async function* entriesDownFrom(
  { sql, gathering }: { sql: Queryable; gathering?: Gathering },
  account: string,
  { page: open }: KeptAccount,
  { block, before = MAX_INT32, downTo, filter = {}, expected = PAGE_ENTRIES }: EntrySearch,
): AsyncGenerator<SummedEntry[]> {
  const isWanted = (entry: StoredEntry): boolean =>
    entry.index < before && entry.number <= block && entry.number >= downTo && matches(filter, entry);
  function wantedIn(page: PackedPage): SummedEntry[] {
    const { sums: running, entries } = unpackPage(page);
    const found = [];
    for (const entry of entries) {
      addToBalanceSums(running, entry);
      if (!isWanted(entry)) continue;
      const sums = balanceSums(running);
      if (entry.unlisted) addToBalanceSums(sums, plainEntry(account, dailyKindOf(account), entry.unlisted));
      found.push({ entry, sums });
    }
    return found.reverse();
  }

  const { packed } = open;
  if (open.lastBlock < downTo) return;
  const newest = packed && packed.firstBlock <= block ? wantedIn(packed) : [];
  yield newest;
  // Without any from the open page, the first stored one may hold few that are wanted.
  const given = newest.length;
  if (open.count < PAGE_ENTRIES || (packed && packed.firstBlock < downTo)) return;
  let upTo = { block: Math.min(block, open.lastBlock), page: Math.floor((before - 1) / PAGE_ENTRIES) };
  for (
    let limit = Math.max(1, Math.ceil((expected - given) / PAGE_ENTRIES)) + Number(given === 0);
    ;
    limit = Math.min(4 * limit, MOST_PAGES)
  ) {
    const search = { account, upTo, downTo, limit };
    const pages = await (letsAllThrough(filter)
      ? readNewestPages(sql, search, gathering)
      : searchPages(sql, search, filter, open.keyedKinds));
    for (const page of pages) yield wantedIn(page);
    const last = pages[limit - 1];
    if (!last) return;
    upTo = { block: last.firstBlock, page: last.page - 1 };
  }
}
