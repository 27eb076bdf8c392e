// An index from what a filter asks for to the pages that hold it. A key is a hash of an account, a kind, a direction,
// and a memo, a counterparty or neither. So a filter that leaves the kind or direction open is several keys.
import type { Direction } from "../../events/direction.ts";
import { directionOf, ENTRY_KINDS, type Entry, type EntryKind } from "../../ledger/entry.ts";
import type { Queryable, Statement } from "../connection.ts";
import { numberList } from "../event-row.ts";

/** An account's first pages are few enough to read, so most accounts need no keys. */
export const UNKEYED_PAGES = 16;

export interface EntryFilter {
  kinds?: readonly EntryKind[];
  direction?: Direction;
  counterparty?: string;
  memo?: string;
}

export interface PageKey {
  key: bigint;
  firstBlock: number;
  page: number;
}

type Listed = Omit<Entry, "account">;

export function matches({ kinds, direction, counterparty, memo }: EntryFilter, entry: Listed): boolean {
  return (
    (!kinds || kinds.includes(entry.kind)) &&
    (memo === undefined || entry.memo === memo) &&
    (counterparty === undefined || entry.counterparty === counterparty) &&
    (!direction || directionOf(entry.changes) === direction)
  );
}

/** Each once. */
export function keysOfEntries(account: string, entries: readonly Listed[]): bigint[] {
  const texts = new Set<string>();
  for (const { kind, changes, counterparty, memo } of entries) {
    const start = `${account} ${kind} ${directionOf(changes)}`;
    texts.add(start);
    if (counterparty) texts.add(`${start} @${counterparty}`);
    if (memo) texts.add(`${start} #${memo}`);
  }
  return [...texts].map(hashOf);
}

/** A page that has a matching entry has one of these keys. Undefined if the filter lets every entry through. */
export function keysOfFilter(account: string, filter: EntryFilter): bigint[] | undefined {
  const { kinds, direction, counterparty, memo } = filter;
  const value = memo ? ` #${memo}` : counterparty ? ` @${counterparty}` : "";
  if (!kinds && !direction && !value) return undefined;
  const directions = direction ? [direction] : ["in", "out", undefined];
  return (kinds ?? ENTRY_KINDS).flatMap((kind) => directions.map((way) => hashOf(`${account} ${kind} ${way}${value}`)));
}

function hashOf(text: string): bigint {
  return BigInt.asIntN(64, Bun.hash.xxHash64(text));
}

export function insertKeys(sql: Queryable, keys: readonly PageKey[]): Statement {
  const list = (field: keyof PageKey): string => numberList(keys.map((key) => key[field]));
  return sql`
    insert into ledger_keys
    select unnest(${list("key")}::text::bigint[]), unnest(${list("firstBlock")}::text::integer[]),
      unnest(${list("page")}::text::integer[])`;
}
