import { directionOf } from "../../events/direction.ts";
import type { BlockRange, Position, WalletEvent } from "../../events/event.ts";
import { kindsOf } from "../../events/kinds.ts";
import { DEFAULT_OP_TYPES, type OpType } from "../../events/operations.ts";
import type { Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { toWalletEvents } from "../event-row.ts";
import { pageStatement } from "./page-statement.ts";

const KINDS_STEP = 5;
const statements = new Map<string, string>();

export interface PageQuery {
  account: string;
  types: readonly OpType[];
  period?: Period;
  counterparty?: string;
  direction?: "in" | "out";
  /** Never empty: the index leaves such events out. */
  memo?: string;
  /** Only events from this one on. */
  from?: Position;
  /** Only events before this one. */
  before?: Position;
  oldestFirst?: boolean;
  limit: number;
  /** Spares looking for the kinds of event that the account does not have. */
  heldKinds?: readonly number[];
}

/** An account's events within a range, newest first unless asked otherwise. The cost depends on neither depth nor filter. */
export async function readPage(sql: Queryable, range: BlockRange, query: PageQuery): Promise<WalletEvent[]> {
  return (await readPageAt(sql, range, query, "")) as WalletEvent[];
}

/** The same outside a snapshot, in one statement. Undefined if the database is no longer at this revision. */
export async function readPageAt(
  sql: Queryable,
  range: BlockRange,
  query: PageQuery,
  revision: string,
): Promise<WalletEvent[] | undefined> {
  return (await readPagesAt(sql, range, [query], revision))[0];
}

/** Pages that are alike in this can be read together. */
export function shapeOf({ types, counterparty, memo, direction, oldestFirst, heldKinds }: PageQuery): string {
  return [
    types === DEFAULT_OP_TYPES || types,
    counterparty && "@",
    memo && "#",
    direction,
    oldestFirst,
    heldKinds,
  ].join("|");
}

/** The same for several of one shape. */
export async function readPagesAt(
  sql: Queryable,
  { first, last }: BlockRange,
  queries: readonly PageQuery[],
  revision: string,
): Promise<(WalletEvent[] | undefined)[]> {
  const { types, counterparty, direction, memo, heldKinds, oldestFirst } = queries[0] as PageQuery;
  const kinds: (number | null)[] = [];
  for (const type of types)
    for (const kind of kindsOf(type)) {
      if (kind.ofPost && (counterparty || memo)) continue;
      if (direction && directionOf(kind.type, kind.role) !== direction) continue;
      if (!heldKinds || heldKinds.includes(kind.id)) kinds.push(kind.id);
    }
  if (kinds.length === 0) return queries.map(() => []);
  // Each length is a statement that every connection must plan. A scan for null ends at once.
  while (kinds.length > 2 && kinds.length % KINDS_STEP !== 0) kinds.push(null);
  const shape = [kinds.length, oldestFirst ? "asc" : "desc", counterparty !== undefined, memo !== undefined] as const;
  const statement = statements.getOrInsertComputed(shape.join(), () => pageStatement(...shape));
  const asked = queries.map((query, place) => {
    const from = query.from && query.from.block >= first ? query.from : { block: first, seq: 0 };
    const before = query.before && query.before.block <= last ? query.before : { block: last + 1, seq: 0 };
    return {
      place,
      account: query.account,
      party: query.counterparty,
      memo: query.memo && Buffer.from(query.memo).toString("hex"),
      most: query.limit,
      fromBlock: from.block,
      fromSeq: from.seq,
      beforeBlock: before.block,
      beforeSeq: before.seq,
      // An open end becomes null.
      since: query.period?.from,
      until: query.period?.to,
    };
  });
  const pages: (WalletEvent[] | undefined)[] = queries.map(() => undefined);
  for (const [place, records] of await sql
    .unsafe(statement, [JSON.stringify(asked), revision, ...kinds], { prepare: true })
    .values())
    pages[place] = records ? toWalletEvents(queries[place]?.account as string, records) : [];
  return pages;
}
