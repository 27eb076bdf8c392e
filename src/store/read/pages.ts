import type { BlockRange, Position, WalletEvent } from "../../events/event.ts";
import { OPERATIONS, type OpType } from "../../events/operations.ts";
import type { Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { EVENT_ROW, type EventRow, toWalletEvent } from "../event-row.ts";
import { blocksOfPeriod } from "./window.ts";

export interface PageQuery {
  account: string;
  types: readonly OpType[];
  period: Period;
  counterparty?: string;
  /** Only events before this one. */
  before?: Position;
  limit: number;
}

/** An account's events within the window, newest first. The cost does not depend on the depth or the filter. */
export async function readPage(sql: Queryable, window: BlockRange, query: PageQuery): Promise<WalletEvent[]> {
  const { first, last } = await blocksOfPeriod(sql, window, query.period);
  const before = query.before && query.before.block <= last ? query.before : { block: last + 1, seq: 0 };
  const { account, period, limit, counterparty } = query;
  const types = query.types.map((type) => OPERATIONS[type].id);
  const params = [
    account,
    first,
    before.block,
    before.seq,
    period.from,
    period.to,
    limit,
    counterparty ?? "",
    ...types,
  ];
  const rows = await sql.unsafe<EventRow[]>(pageStatement(types.length, counterparty !== undefined), params, {
    prepare: true,
  });
  return rows.map(toWalletEvent);
}

// One index scan for each type, which PostgreSQL merges lazily: it reads one row more than it needs from each.
function pageStatement(typeCount: number, byCounterparty: boolean): string {
  const scans = Array.from(
    { length: typeCount },
    (_, index) => `(
      select * from wallet_operation_events
      where account_id = (select id from account) and op_type = $${index + 9}::smallint
        ${byCounterparty ? "and counterparty_id = (select id from other) and block_num <= $3::integer" : ""}
        and block_num >= $2::integer and (block_num, block_seq) < ($3::integer, $4::integer)
        and "timestamp" >= to_timestamp($5::float8) and "timestamp" < to_timestamp($6::float8)
      order by block_num desc, block_seq desc)`,
  );
  return `
    with account as materialized (select id from accounts where name = $1::text),
      other as materialized (select id from accounts where name = $8::text)
    select ${EVENT_ROW} from (${scans.join(" union all ")}) e
    order by e.block_num desc, e.block_seq desc limit $7::integer`;
}

export interface ForwardQuery extends Pick<PageQuery, "account" | "types" | "limit"> {
  from: Position;
  lastBlock: number;
}

/** An account's events from a position on. */
export async function readOldestFirst(
  sql: Queryable,
  { account, types, from, lastBlock, limit }: ForwardQuery,
): Promise<WalletEvent[]> {
  const scans = types.map(
    (_, index) => `(
      select * from wallet_operation_events
      where account_id = (select id from account) and op_type = $${index + 6}::smallint
        and (block_num, block_seq) >= ($2::integer, $3::integer) and block_num <= $4::integer
      order by block_num, block_seq)`,
  );
  const statement = `
    with account as materialized (select id from accounts where name = $1::text)
    select ${EVENT_ROW} from (${scans.join(" union all ")}) e order by e.block_num, e.block_seq limit $5::integer`;
  const params = [account, from.block, from.seq, lastBlock, limit, ...types.map((type) => OPERATIONS[type].id)];
  return (await sql.unsafe<EventRow[]>(statement, params, { prepare: true })).map(toWalletEvent);
}
