import type { BlockRange, Position, WalletEvent } from "../../events/event.ts";
import { kindsOf } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import { ALL_TIME, type Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { EVENT_ROW, type EventRow, toWalletEvent } from "../event-row.ts";
import { blocksOfPeriod } from "./window.ts";

export interface PageQuery {
  account: string;
  types: readonly OpType[];
  period?: Period;
  counterparty?: string;
  /** Only events from this one on. */
  from?: Position;
  /** Only events before this one. */
  before?: Position;
  oldestFirst?: boolean;
  limit: number;
}

/** An account's events within a range, newest first unless asked otherwise. The cost depends on neither depth nor filter. */
export async function readPage(sql: Queryable, range: BlockRange, query: PageQuery): Promise<WalletEvent[]> {
  const { account, period = ALL_TIME, limit, counterparty } = query;
  const { first, last } = await blocksOfPeriod(sql, range, period);
  const from = query.from && query.from.block >= first ? query.from : { block: first, seq: 0 };
  const before = query.before && query.before.block <= last ? query.before : { block: last + 1, seq: 0 };
  const kinds = query.types.flatMap(kindsOf).filter(({ ofPost }) => !(ofPost && counterparty));
  if (kinds.length === 0) return [];
  const statement = pageStatement(kinds.length, query.oldestFirst ? "asc" : "desc", counterparty !== undefined);
  const bounds = [from.block, from.seq, before.block, before.seq, period.from, period.to];
  const params = [account, counterparty ?? "", limit, ...bounds, ...kinds.map(({ id }) => id)];
  const rows = await sql.unsafe(statement, params, { prepare: true }).values();
  return rows.map((row) => toWalletEvent(account, row as EventRow));
}

// One index scan for each kind, which PostgreSQL merges lazily: it reads one row more than it needs from each.
function pageStatement(kinds: number, direction: "asc" | "desc", byCounterparty: boolean): string {
  const scans = Array.from({ length: kinds }, (_, index) => {
    const stream = `(select id * 64 from account) + $${index + 10}::integer`;
    // Spelled as `events_by_counterparty` is.
    const key = "lookup_key(stream, other, block_at(position))";
    const ofCounterparty = `
      and other = $2 and stream & 63 not between 26 and 30
      and ${key} between lookup_key(${stream}, $2, $4) and lookup_key(${stream}, $2, $6)
      order by ${key} ${direction} fetch first ($3) rows with ties`;
    return `(
      select * from wallet_operation_events
      where stream ${byCounterparty ? "+ 0" : ""} = ${stream} and position >= position_of($4, $5) and position < position_of($6, $7)
        and unix_time(seconds) >= $8::float8 and unix_time(seconds) < $9::float8
        ${byCounterparty ? ofCounterparty : `order by position ${direction}`})`;
  });
  return `
    with account as materialized (select id, $2::text, $3::integer from accounts where name = $1::text)
    select ${EVENT_ROW} from (select * from (${scans.join(" union all ")}) merged order by position ${direction} limit $3) e
    order by e.position ${direction}`;
}
