import type { Block, IndexedEvent, WalletEvent } from "../events/event.ts";
import { OP_TYPES, OPERATIONS, type OpType, ROLES, type Role } from "../events/operations.ts";
import { formatTime } from "../events/time.ts";
import { CopyBuffer } from "./copy-buffer.ts";

export const COPY_EVENTS = `copy wallet_operation_events (
  "timestamp", block_num, block_seq, account_id, op_type, role, virtual_op, trx_in_block, op_in_trx,
  counterparty_id, author_id, request_id, amount, vesting_amount, trx_id, memo, permlink, extra
) from stdin (format binary)`;

const COLUMNS = 18;
const MAX_FIXED_BYTES = 256;
const TYPICAL_ROW_BYTES = 200;
const MAX_UTF8_BYTES_PER_UNIT = 3;

const OP_TYPE_BY_ID = new Map<number, OpType>(OP_TYPES.map((type) => [OPERATIONS[type].id, type]));

export function opTypeOf(id: number): OpType {
  return OP_TYPE_BY_ID.get(id) as OpType;
}

export function countEvents(blocks: readonly Block[]): number {
  return blocks.reduce((count, block) => count + block.events.length, 0);
}

let latestTime = { iso: "", seconds: 0 };

/** An event's time in Unix seconds. Neighbours share theirs, so the last one is kept. */
export function secondsOf({ timestamp }: WalletEvent): number {
  if (timestamp !== latestTime.iso) latestTime = { iso: timestamp, seconds: Date.parse(timestamp) / 1000 };
  return latestTime.seconds;
}

/** The input of `COPY_EVENTS`. */
export function encodeEvents(blocks: readonly Block[], idOf: (name: string) => number): Buffer {
  const copy = new CopyBuffer(countEvents(blocks) * TYPICAL_ROW_BYTES);
  for (const { events } of blocks) {
    for (const event of events) {
      const { memo, permlink, extra } = event;
      const signed = event.virtual_op === 0;
      const textLength = (memo?.length ?? 0) + (permlink?.length ?? 0) + (extra?.length ?? 0);
      copy.startRow(COLUMNS, MAX_FIXED_BYTES + textLength * MAX_UTF8_BYTES_PER_UNIT);
      copy.timestamp(secondsOf(event));
      copy.integer(event.block_num);
      copy.integer(event.block_seq);
      copy.integer(idOf(event.account));
      copy.smallint(OPERATIONS[event.op_type].id);
      copy.smallint(ROLES.indexOf(event.role) + 1);
      copy.integer(signed ? null : event.virtual_op);
      copy.integer(event.trx_in_block);
      copy.integer(signed ? event.op_in_trx : null);
      copy.integer(event.counterparty === null ? null : idOf(event.counterparty));
      copy.integer(event.author === null ? null : idOf(event.author));
      copy.bigint(event.request_id);
      copy.numeric(event.amount);
      copy.numeric(event.vesting_amount);
      copy.string(event.trx_id, "hex");
      copy.string(memo, "utf8");
      copy.string(permlink, "utf8");
      copy.string(extra, "utf8");
    }
  }
  return copy.finish();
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
