import type { WalletEvent } from "../../events/event.ts";
import { OPERATIONS } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";

/** Whether a savings withdrawal was paid by this block. A request's id is used again, so what ends it first counts. */
export async function wasFilled(sql: Queryable, request: WalletEvent, lastBlock: number): Promise<boolean> {
  const { account, counterparty, request_id, block_num, block_seq } = request;
  const ending = sql`request_id = ${request_id} and block_num between ${block_num} and ${lastBlock}
    and (block_num, block_seq) > (${block_num}, ${block_seq}) order by block_num, block_seq limit 1`;
  const [first] = await sql<{ filled: boolean }[]>`
    with sender as materialized (select id from accounts where name = ${account})
    (select true as filled, block_num, block_seq from wallet_operation_events
      where account_id = (select id from accounts where name = ${counterparty}) and counterparty_id = (select id from sender)
        and op_type = ${OPERATIONS.fill_transfer_from_savings.id} and ${ending})
    union all
    (select false, block_num, block_seq from wallet_operation_events
      where account_id = (select id from sender) and op_type = ${OPERATIONS.cancel_transfer_from_savings.id} and ${ending})
    order by block_num, block_seq limit 1`;
  return first?.filled ?? false;
}
