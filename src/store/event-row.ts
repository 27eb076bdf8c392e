import type { IndexedEvent, WalletEvent } from "../events/event.ts";
import { OP_TYPES, OPERATIONS, type OpType, ROLES, type Role } from "../events/operations.ts";
import { formatTime } from "../events/time.ts";

const OP_TYPE_BY_ID = new Map<number, OpType>(OP_TYPES.map((type) => [OPERATIONS[type].id, type]));

export function opTypeOf(id: number): OpType {
  return OP_TYPE_BY_ID.get(id) as OpType;
}

/** The select list that gives an `EventRow`, from an events row named `e`. */
export const EVENT_ROW = `
  (select name from accounts where id = e.account_id) as account,
  e.role, e.op_type, e.block_num, e.block_seq, encode(e.trx_id, 'hex') as trx_id, e.trx_in_block, e.op_in_trx,
  e.virtual_op, date_part('epoch', e."timestamp") as seconds, round(e.amount, 3) as amount, e.vesting_amount,
  (select name from accounts where id = e.counterparty_id) as counterparty, e.memo,
  (select name from accounts where id = e.author_id) as author, e.permlink, e.request_id, e.extra`;

export interface EventRow {
  account: string;
  role: number;
  op_type: number;
  block_num: number;
  block_seq: number;
  trx_id: string | null;
  trx_in_block: number | null;
  op_in_trx: number | null;
  virtual_op: number | null;
  seconds: number;
  amount: string | null;
  vesting_amount: string | null;
  counterparty: string | null;
  memo: Buffer | null;
  author: string | null;
  permlink: Buffer | null;
  request_id: string | null;
  extra: string | null;
}

export function toWalletEvent(row: EventRow): WalletEvent {
  return {
    account: row.account,
    role: ROLES[row.role - 1] as Role,
    op_type: opTypeOf(row.op_type),
    block_num: row.block_num,
    block_seq: row.block_seq,
    trx_id: row.trx_id,
    op_in_trx: row.op_in_trx ?? 0,
    virtual_op: row.virtual_op ?? 0,
    timestamp: formatTime(row.seconds),
    amount: row.amount,
    symbol: row.amount === null ? null : "BLURT",
    vesting_amount: row.vesting_amount,
    vesting_symbol: row.vesting_amount === null ? null : "VESTS",
    counterparty: row.counterparty,
    memo: row.memo?.toString() ?? null,
    author: row.author,
    permlink: row.permlink?.toString() ?? null,
    request_id: row.request_id === null ? null : Number(row.request_id),
  };
}

export function toIndexedEvent(row: EventRow): IndexedEvent {
  return { ...toWalletEvent(row), trx_in_block: row.trx_in_block, extra: row.extra };
}
