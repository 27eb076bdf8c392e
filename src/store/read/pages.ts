import { directionOf } from "../../events/direction.ts";
import type { BlockRange, Position, WalletEvent } from "../../events/event.ts";
import { kindsOf } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import { ALL_TIME, type Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { toWalletEvents } from "../event-row.ts";
import { pageStatement } from "./page-statement.ts";

const KINDS_STEP = 6;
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
  { first, last }: BlockRange,
  query: PageQuery,
  revision: string,
): Promise<WalletEvent[] | undefined> {
  const { account, period = ALL_TIME, limit, counterparty, direction, memo, heldKinds } = query;
  const from = query.from && query.from.block >= first ? query.from : { block: first, seq: 0 };
  const before = query.before && query.before.block <= last ? query.before : { block: last + 1, seq: 0 };
  const kinds: (number | null)[] = [];
  for (const type of query.types)
    for (const kind of kindsOf(type)) {
      if (kind.ofPost && (counterparty || memo)) continue;
      if (direction && directionOf(kind.type, kind.role) !== direction) continue;
      if (!heldKinds || heldKinds.includes(kind.id)) kinds.push(kind.id);
    }
  if (kinds.length === 0) return [];
  // Each length is a statement that every connection must plan. A scan for null ends at once.
  while (kinds.length > 2 && kinds.length % KINDS_STEP !== 0) kinds.push(null);
  const shape = [
    kinds.length,
    query.oldestFirst ? "asc" : "desc",
    counterparty !== undefined,
    memo !== undefined,
  ] as const;
  const statement = statements.getOrInsertComputed(shape.join(), () => pageStatement(...shape));
  const bounds = [from.block, from.seq, before.block, before.seq, period.from, period.to];
  const memoHex = memo === undefined ? "" : Buffer.from(memo).toString("hex");
  const params = [account, counterparty ?? "", limit, ...bounds, revision, memoHex, ...kinds];
  const [row] = await sql.unsafe(statement, params, { prepare: true }).values();
  return row && (row[0] ? toWalletEvents(account, row[0]) : []);
}
