// An index from what a filter asks for to the pages that hold it. From the top, a key has the era of a page's first block,
// a hash of 32 bits, and the block's place in its era. The hash is of an account, a kind, a direction, and a memo, a
// counterparty or neither. So a filter that leaves the kind or direction open is several hashes.
import type { Direction } from "../../events/direction.ts";
import { directionOf, type Entry, type EntryKind } from "../../ledger/entry.ts";
import type { Queryable, Statement } from "../connection.ts";
import { numberList } from "../event-row.ts";

/** An account's first pages are few enough to read, so most accounts need no keys. */
export const UNKEYED_PAGES = 32;

/** Hashes scatter, so the era comes first: a build then writes to one part of the index, which stays in memory. */
export const ERA_BITS = 22;
const ERA_SHIFT = 32 + ERA_BITS;

export interface EntryFilter {
  kinds?: readonly EntryKind[];
  direction?: Direction;
  counterparty?: string;
  memo?: string;
  /** It has no keys. */
  trxId?: string;
}

type Listed = Pick<Entry, "kind" | "changes" | "counterparty" | "memo" | "trxId">;

export function matches({ kinds, direction, counterparty, memo, trxId }: EntryFilter, entry: Listed): boolean {
  return (
    (!kinds || kinds.includes(entry.kind)) &&
    (trxId === undefined || entry.trxId === trxId) &&
    (memo === undefined || entry.memo === memo) &&
    (counterparty === undefined || entry.counterparty === counterparty) &&
    (!direction || directionOf(entry.changes) === direction)
  );
}

export function letsAllThrough({ kinds, direction, counterparty, memo, trxId }: EntryFilter): boolean {
  return (kinds ?? direction ?? counterparty ?? memo ?? trxId) === undefined;
}

/** Each once. */
export function keysOfEntries(account: string, firstBlock: number, entries: readonly Listed[]): bigint[] {
  const texts = new Set<string>();
  for (const { kind, changes, counterparty, memo } of entries) {
    const start = `${account} ${kind} ${directionOf(changes)}`;
    texts.add(start);
    if (counterparty) texts.add(`${start} @${counterparty}`);
    if (memo) texts.add(`${start} #${memo}`);
  }
  const place = (BigInt(firstBlock >> ERA_BITS) << BigInt(ERA_SHIFT)) + BigInt(firstBlock % 2 ** ERA_BITS);
  return [...texts].map((text) => hashOf(text) + place);
}

/** A page with a matching entry has a key with one of these, if it has only `held` kinds. */
export function hashesOfFilter(account: string, filter: EntryFilter, held: readonly EntryKind[]): bigint[] {
  const { kinds, direction, counterparty, memo } = filter;
  const value = memo ? ` #${memo}` : counterparty ? ` @${counterparty}` : "";
  const directions = direction ? [direction] : ["in", "out", undefined];
  return held
    .filter((kind) => kinds?.includes(kind) ?? true)
    .flatMap((kind) => directions.map((way) => hashOf(`${account} ${kind} ${way}${value}`)));
}

function hashOf(text: string): bigint {
  return BigInt(Bun.hash.xxHash32(text)) << BigInt(ERA_BITS);
}

/** As SQL: the blocks of one era, from the highest down, at which a page with this hash starts. */
export function keyedBlocks(hash: string, era: string, lowest: string, highest: string): string {
  const [start, keyAtStart] = [`(${era}::bigint << ${ERA_BITS})`, `((${era}::bigint << ${ERA_SHIFT}) + ${hash})`];
  return `
    select (key - ${keyAtStart} + ${start})::integer as block, key from ledger_keys
    where key between ${keyAtStart} + greatest(${lowest} - ${start}, 0) and ${keyAtStart} + least(${highest} - ${start}, ${2 ** ERA_BITS - 1})
    order by key desc offset 0`;
}

/** Pages that start in the same block share their keys. */
export function insertKeys(sql: Queryable, keys: readonly bigint[]): Statement {
  return sql`insert into ledger_keys select unnest(${numberList(keys)}::text::bigint[]) on conflict do nothing`;
}
