// The statement that reads pages. Its parameters: $1 the questions as JSON, $2 the revision or "", and from $3 on the kinds.
import { EVENT_ROW } from "../event-row.ts";
import { REVISION } from "./window.ts";

type Order = "asc" | "desc";

const IN_PERIOD = "seconds between scope.earliest and scope.latest";

/** PostgreSQL merges these lazily: it reads one row more than it needs from each. */
function scanOfKind(kind: string, order: Order): string {
  return `
    select * from wallet_operation_events
    where stream = scope.base + ${kind} and position >= scope.low and position < scope.high order by position ${order}`;
}

function scanByMemo(kind: string, order: Order, withCounterparty: boolean): string {
  return `
    select * from wallet_operation_events
    where position >= scope.low and position < scope.high and note <> '' and note = decode(scope.memo, 'hex')
      ${withCounterparty ? "and other || '' = scope.party" : ""} and ${lookup(`scope.base + ${kind}`, "encode(note, 'hex')", "scope.memo", order)}`;
}

/** Only an operation's first event is indexed. Its second is the same but for the two accounts, and comes right after it. */
function scanByCounterparty(kind: string, order: Order): string {
  const side = `(${kind} & 1)`;
  const stream = `case ${side} when 0 then scope.base + ${kind} else scope.other_base + ${kind} - 1 end`;
  const other = `case ${side} when 0 then scope.party else scope.account end`;
  return `
    select position + ${side} as position, scope.base + ${kind} as stream, seconds, amount, vesting_amount, scope.party as other, note, origin
    from wallet_operation_events
    where position + ${side} >= scope.low and position + ${side} < scope.high and other = ${other} and stream & 1 = 0
      and ${lookup(stream, "other", other, order)}`;
}

/** Spelled as `events_by_memo` and `events_by_counterparty` are. The "+ 0" keeps the planner off the primary key. */
function lookup(stream: string, column: string, value: string, order: Order): string {
  const key = `lookup_key(stream, ${column}, block_at(position))`;
  return `
    stream + 0 = ${stream} and stream & 63 not between 26 and 30 and ${IN_PERIOD}
    and ${key} between lookup_key(${stream}, ${value}, block_at(scope.low)) and lookup_key(${stream}, ${value}, block_at(scope.high))
    order by ${key} ${order} fetch first (scope.most) rows with ties`;
}

/** One scan for each kind of event. */
export function pageStatement(kinds: number, order: Order, byCounterparty: boolean, byMemo: boolean): string {
  const scans = Array.from({ length: kinds }, (_, index) => {
    const kind = `$${index + 3}::integer`;
    if (byMemo) return `(${scanByMemo(kind, order, byCounterparty)})`;
    return `(${byCounterparty ? scanByCounterparty(kind, order) : scanOfKind(kind, order)})`;
  });
  // The block at `to` counts: its signed operations carry the time of the block before it.
  // No row at all means another revision.
  return `
    select place, (
      select string_agg(${EVENT_ROW}, '') from (
        select * from (select * from (${scans.join(" union all ")}) scans order by position ${order} offset 0) merged
        where ${IN_PERIOD} order by position ${order} limit scope.most
      ) e
    ) from (
      select place, account, party, memo, most, (select id * 64 from accounts where name = account) as base,
        ${byCounterparty ? "(select id * 64 from accounts where name = party) as other_base," : ""}
        greatest(position_of("fromBlock", "fromSeq"),
          case when since is not null then position_of(first_block_from(to_timestamp(since)), 0) end) as low,
        least(position_of("beforeBlock", "beforeSeq"),
          case when until is not null then position_of(first_block_from(to_timestamp(until)), 2147483647) end) as high,
        least(greatest(since, 0), 1e10)::bigint - 2147483648 as earliest,
        least(greatest(coalesce(until, 1e10), 0), 1e10)::bigint - 2147483649 as latest
      from json_to_recordset($1::text::json) asked (place integer, account text, party text, memo text, most integer,
        "fromBlock" integer, "fromSeq" integer, "beforeBlock" integer, "beforeSeq" integer, since float8, until float8)
      where (select $2::text = '' or $2 = ${REVISION} from indexer_state) offset 0
    ) scope`;
}
