import type { WalletEvent } from "../../events/event.ts";
import { kindId } from "../../events/kinds.ts";
import { OPERATIONS, type OpType } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";

/** Whether a savings withdrawal was paid by this block. A request's id is used again, so what ends it first counts. */
export async function wasFilled(sql: Queryable, request: WalletEvent, lastBlock: number): Promise<boolean> {
  const { account, counterparty, request_id, block_num, block_seq } = request;
  const ending = sql`
    position > position_of(${block_num}, ${block_seq}) and position < position_of(${lastBlock + 1}, 0)
    and substring(details_in(origin) from '^[0-9,]+r([0-9]+)') = ${String(request_id)} order by position limit 1`;
  const streamOf = (name: string | null, type: OpType) =>
    sql`stream = (select id * 64 + ${kindId(OPERATIONS[type].id)} from accounts where name = ${name})`;
  const [first] = await sql<{ filled: boolean }[]>`
    (select true as filled, position from wallet_operation_events
      where ${streamOf(counterparty, "fill_transfer_from_savings")} and other = ${account} and ${ending})
    union all
    (select false, position from wallet_operation_events where ${streamOf(account, "cancel_transfer_from_savings")} and ${ending})
    order by position limit 1`;
  return first?.filled ?? false;
}
