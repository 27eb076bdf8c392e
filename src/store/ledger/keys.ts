// An index from what a filter asks for to the pages that hold it. A key has a hash in its high 32 bits, and a page's first
// block in the low. The hash is of an account, a kind, a direction, and a memo, a counterparty or neither.
// So a filter that leaves the kind or direction open is several hashes.
import type { Direction } from "../../events/direction.ts";
import { directionOf, ENTRY_KINDS, type Entry, type EntryKind } from "../../ledger/entry.ts";
import type { Queryable, Statement } from "../connection.ts";
import { numberList } from "../event-row.ts";

/** An account's first pages are few enough to read, so most accounts need no keys. */
export const UNKEYED_PAGES = 32;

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

/** Each once. */
export function keysOfEntries(account: string, firstBlock: number, entries: readonly Listed[]): bigint[] {
  const texts = new Set<string>();
  for (const { kind, changes, counterparty, memo } of entries) {
    const start = `${account} ${kind} ${directionOf(changes)}`;
    texts.add(start);
    if (counterparty) texts.add(`${start} @${counterparty}`);
    if (memo) texts.add(`${start} #${memo}`);
  }
  return [...texts].map((text) => hashOf(text) + BigInt(firstBlock));
}

/** A page with a matching entry has a key that starts with one of these. Undefined if the filter lets every entry through. */
export function hashesOfFilter(account: string, filter: EntryFilter): bigint[] | undefined {
  const { kinds, direction, counterparty, memo } = filter;
  const value = memo ? ` #${memo}` : counterparty ? ` @${counterparty}` : "";
  if (!kinds && !direction && !value) return undefined;
  const directions = direction ? [direction] : ["in", "out", undefined];
  return (kinds ?? ENTRY_KINDS).flatMap((kind) => directions.map((way) => hashOf(`${account} ${kind} ${way}${value}`)));
}

function hashOf(text: string): bigint {
  return BigInt(Bun.hash.xxHash32(text) | 0) << 32n;
}

/** Pages that start in the same block share their keys. */
export function insertKeys(sql: Queryable, keys: readonly bigint[]): Statement {
  return sql`insert into ledger_keys select unnest(${numberList(keys)}::text::bigint[]) on conflict do nothing`;
}
