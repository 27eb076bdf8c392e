import type { WalletEvent } from "../../events/event.ts";
import { KIND_SLOTS, kindsOf } from "../../events/kinds.ts";
import { OPERATIONS } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";

/**
 * For some events of one block, by `block_seq`: how many identical ones follow in the block. Those with none are left out.
 * Identical means what it does for an event's id.
 */
export async function countTwins(sql: Queryable, events: readonly WalletEvent[]): Promise<Map<number, number>> {
  const { block_num: block } = events[0] as WalletEvent;
  const seqs = events.map(({ block_seq }) => block_seq).sort((a, b) => a - b);
  const streams = events.map(({ account, op_type, role }) => ({
    account,
    kind: kindsOf(op_type).find((kind) => kind.role === role)?.id,
  }));
  const rows = await sql<{ seq: number; twins: number }[]>`
    select seq_at(position)::integer as seq, twins::integer from (
      select position, row_number() over (
        partition by stream, amount, vesting_amount, other collate "C", trx_id_in(origin) collate "C",
          case when (stream & 63) / 2 <> ${OPERATIONS.fill_transfer_from_savings.id}::integer then note end,
          case when position('r'::bytea in origin) > 0 then substring(details_in(origin) from '^[\\d,]+r(\\d+)') end
        order by position desc) - 1 as twins
      from (
        select distinct (select id from accounts where name = account) * ${KIND_SLOTS}::integer + kind as wanted
        from json_to_recordset(${JSON.stringify(streams)}::text::json) named (account text, kind integer)
      ) streams, lateral (
        select * from wallet_operation_events
        where stream = wanted and position between position_of(${block}, ${seqs[0] as number}) and position_of(${block}, 2147483647)
        -- Keeps the planner from turning the look-ups into a scan of the table.
        offset 0
      ) e
    ) counted where twins > 0 and position <= position_of(${block}, ${seqs.at(-1) as number})`;
  return new Map(rows.map(({ seq, twins }) => [seq, twins]));
}
