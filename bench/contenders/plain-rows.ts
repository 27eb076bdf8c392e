import { decodeOperations } from "../../src/events/decode.ts";
import type { AppliedOperation } from "../../src/events/event.ts";
import { isOpType } from "../../src/events/operations.ts";

/** The conventional table, for the baseline and the peer: text columns, the raw payload, three indexes. */
export const PLAIN_SCHEMA = `
  create table events (
    account text not null, role text not null, op_type text not null, block_num integer not null,
    block_seq integer not null, trx_id text, trx_in_block bigint not null, op_in_trx integer not null,
    virtual_op integer not null, timestamp timestamptz not null, amount numeric(30, 6), symbol text,
    vesting_amount numeric(30, 6), vesting_symbol text, counterparty text, memo text, author text, permlink text,
    payload jsonb not null
  );
  create unique index on events (block_num, trx_in_block, op_in_trx, virtual_op, account, role);
  create index on events (account, timestamp desc, block_num desc, block_seq desc);
  create index on events (account, op_type, timestamp desc);
  create table shards (first_block integer primary key, next_block integer not null);`;

/** One block's rows. They come from the product's decoder, so that decoding costs every contender the same. */
export function plainRows(operations: AppliedOperation[]): Record<string, unknown>[] {
  const walletOperations = operations.filter((applied) => isOpType(applied.op[0]));
  let index = -1;
  return decodeOperations(operations).map((event) => {
    const secondParty = event.virtual_op === 0 && (event.role === "receiver" || event.role === "delegatee");
    if (!secondParty) index++;
    const { trx_in_block, op } = walletOperations[index];
    return Object.assign(event, { trx_in_block, payload: op[1] });
  });
}
