import { directionOf } from "../../events/direction.ts";
import type { BlockRange, Position, WalletEvent } from "../../events/event.ts";
import { kindsOf } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import { ALL_TIME, type Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { EVENT_ROW, toWalletEvents } from "../event-row.ts";
import { REVISION } from "./window.ts";

const KINDS_STEP = 6;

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
  signal?: AbortSignal,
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
  const [row] = await sql.unsafe(statement, params, { prepare: true }).signal(signal).values();
  return row && (row[0] ? toWalletEvents(account, row[0]) : []);
}

const statements = new Map<string, string>();

// One index scan for each kind, which PostgreSQL merges lazily: it reads one row more than it needs from each.
function pageStatement(kinds: number, direction: "asc" | "desc", byCounterparty: boolean, byMemo: boolean): string {
  const isLookup = byCounterparty || byMemo;
  // Spelled as `events_by_memo` and `events_by_counterparty` are.
  const [column, value] = byMemo ? ["encode(note, 'hex')", "$11"] : ["other", "$2"];
  const key = `lookup_key(stream, ${column}, block_at(position))`;
  const inPeriod = "seconds between scope.earliest and scope.latest";
  const scans = Array.from({ length: kinds }, (_, index) => {
    const stream = `scope.base + $${index + 12}::integer`;
    const lookup = `
      ${byCounterparty ? `and other ${byMemo ? "|| ''" : ""} = $2` : ""} ${byMemo ? "and note <> '' and note = decode($11, 'hex')" : ""}
      and stream & 63 not between 26 and 30
      and ${key} between lookup_key(${stream}, ${value}, block_at(scope.low)) and lookup_key(${stream}, ${value}, block_at(scope.high))
      order by ${key} ${direction} fetch first ($3) rows with ties`;
    return `(
      select * from wallet_operation_events
      where stream ${isLookup ? "+ 0" : ""} = ${stream} and position >= scope.low and position < scope.high
        ${isLookup ? `and ${inPeriod}` : ""}
        ${isLookup ? lookup : `order by position ${direction}`})`;
  });
  // The block at `to` counts: its signed operations carry the time of the block before it.
  // No row at all means another revision.
  return `
    select (
      select string_agg(${EVENT_ROW}, '') from (
        select * from (select * from (${scans.join(" union all ")}) scans order by position ${direction} offset 0) merged
        where ${inPeriod} order by position ${direction} limit $3
      ) e
    ) from (
      select (select id * 64 from accounts where name = $1::text) as base, $2::text, $3::integer, $11::text,
        greatest(position_of($4, $5),
          case when $8::float8 > '-infinity' then position_of(first_block_from(to_timestamp($8)), 0) end) as low,
        least(position_of($6, $7),
          case when $9::float8 < 'infinity' then position_of(first_block_from(to_timestamp($9)), 2147483647) end) as high,
        least(greatest($8, 0), 1e10)::bigint - 2147483648 as earliest, least(greatest($9, 0), 1e10)::bigint - 2147483649 as latest
      from indexer_state where $10::text = '' or $10 = ${REVISION} offset 0
    ) scope`;
}
