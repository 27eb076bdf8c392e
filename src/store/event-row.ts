/*
 * The row of wallet_operation_events: how a batch's event becomes one, and how one becomes an event again.
 *
 *   position        the block number in the high 32 bits, and block_seq in the low
 *   stream          the account's id times KIND_SLOTS, plus the event's kind
 *   seconds         Unix time less 2^31, so that four bytes hold every time that a node can give
 *   amount, vesting_amount
 *   other           the counterparty, or a post's author
 *   note            the memo, or a post's permlink, in UTF-8: text cannot hold NUL
 *   origin          for a signed operation "#", the transaction id's 20 bytes and "<trx_in_block>,<op_in_trx>";
 *                   for a virtual one "<virtual_op>". Then "r<request_id>" and " <extra>", where there are such.
 */
import { BLURT, VESTS } from "../events/amounts.ts";
import {
  AMOUNT,
  BLOCK,
  type EventBatch,
  EXTRA,
  NOTE,
  OP_IN_TRX,
  OTHER,
  REQUEST_ID,
  SECONDS,
  SEQ,
  TRX_ID,
  TRX_IN_BLOCK,
  VESTING,
  VIRTUAL_OP,
} from "../events/batch.ts";
import type { IndexedEvent, WalletEvent } from "../events/event.ts";
import { KIND_SLOTS, kindWithId } from "../events/kinds.ts";
import { formatTime } from "../events/time.ts";
import { RecordReader } from "./read/record-reader.ts";
import { COPY_HEADER, COPY_TRAILER, CopyBuffer } from "./write/copy-buffer.ts";
import type { SortedEvents } from "./write/sorted-events.ts";

export const COPY_EVENTS = "copy wallet_operation_events from stdin (format binary)";

const COLUMNS = 8;
const NULL = -1;
const TRX_ID_BYTES = 20;
const [SIGNED_MARK, COMMA, REQUEST_MARK, EXTRA_MARK] = [0x23, 0x2c, 0x72, 0x20];
// The server works on one chunk while the next is encoded.
const CHUNK_BYTES = 256 * 1024;
const MOST_BESIDES_NOTE_AND_EXTRA = 256;

export function* encodeEvents(events: SortedEvents): Generator<Buffer> {
  const views = events.batches.map(({ bytes }) => new DataView(bytes.buffer));
  yield COPY_HEADER;
  for (let place = 0; place < events.length; ) {
    const first = events.order[place] as number;
    const { cells } = events.batches[events.batchIndexes[first] as number] as EventBatch;
    const copy = new CopyBuffer(CHUNK_BYTES + mostBytes(cells, events.offsets[first] as number));
    place = fill(copy, events, views, place);
    yield copy.written;
  }
  yield COPY_TRAILER;
}

/** Returns the place of the first event that did not fit. */
function fill(copy: CopyBuffer, events: SortedEvents, views: readonly DataView[], firstPlace: number): number {
  const { order, batches, batchIndexes, offsets, streams, length } = events;
  let place = firstPlace;
  for (; place < length; place++) {
    const event = order[place] as number;
    const batch = batchIndexes[event] as number;
    const { cells } = batches[batch] as EventBatch;
    const row = offsets[event] as number;
    if (copy.length + mostBytes(cells, row) > copy.capacity) break;
    encodeEvent(copy, streams[event] as number, cells, row, views[batch] as DataView);
  }
  return place;
}

function mostBytes(cells: Uint32Array, row: number): number {
  return MOST_BESIDES_NOTE_AND_EXTRA + lengthOf(cells, row + NOTE) + lengthOf(cells, row + EXTRA);
}

function lengthOf(cells: Uint32Array, cell: number): number {
  return (cells[cell + 1] as number) - (cells[cell] as number);
}

function encodeEvent(copy: CopyBuffer, stream: number, cells: Uint32Array, row: number, bytes: DataView): void {
  copy.int16(COLUMNS);
  copy.int32(8);
  copy.int32(cells[row + BLOCK] as number);
  copy.int32(cells[row + SEQ] as number);
  copy.int32(4);
  copy.int32(stream);
  copy.int32(4);
  copy.int32((cells[row + SECONDS] as number) ^ -0x80000000);
  encodeAmount(copy, cells, row + AMOUNT, bytes, BLURT.decimals);
  encodeAmount(copy, cells, row + VESTING, bytes, VESTS.decimals);
  encodeText(copy, cells, row + OTHER, bytes);
  encodeText(copy, cells, row + NOTE, bytes);

  const origin = copy.startField();
  if (appendMarked(copy, SIGNED_MARK, cells, row + TRX_ID, bytes)) {
    copy.decimalDigits(cells[row + TRX_IN_BLOCK] as number);
    copy.int8(COMMA);
    copy.decimalDigits(cells[row + OP_IN_TRX] as number);
  } else {
    copy.decimalDigits(cells[row + VIRTUAL_OP] as number);
  }
  appendMarked(copy, REQUEST_MARK, cells, row + REQUEST_ID, bytes);
  appendMarked(copy, EXTRA_MARK, cells, row + EXTRA, bytes);
  copy.endField(origin);
}

function encodeAmount(copy: CopyBuffer, cells: Uint32Array, cell: number, bytes: DataView, places: number): void {
  if (cells[cell + 1] === 0) copy.int32(NULL);
  else copy.numeric(bytes, cells[cell] as number, cells[cell + 1] as number, places);
}

function encodeText(copy: CopyBuffer, cells: Uint32Array, cell: number, bytes: DataView): void {
  copy.int32(cells[cell + 1] === 0 ? NULL : lengthOf(cells, cell));
  copy.append(bytes, cells[cell] as number, cells[cell + 1] as number);
}

/** False, with nothing written, for null. */
function appendMarked(copy: CopyBuffer, mark: number, cells: Uint32Array, cell: number, bytes: DataView): boolean {
  if (cells[cell + 1] === 0) return false;
  copy.int8(mark);
  copy.append(bytes, cells[cell] as number, cells[cell + 1] as number);
  return true;
}

/** The first column of an `EventRow`, from events named `e`. */
export const EVENT_ROW = `
  record_send(row(e.position, e.stream, e.seconds, e.amount::text, e.vesting_amount::text, e.other, e.note, e.origin))`;

export type EventRow = [record: Buffer, ...more: unknown[]];

export function toWalletEvent(account: string, [record]: EventRow): WalletEvent {
  return readEvent(account, new RecordReader(record), false);
}

export function toIndexedEvent(account: string, [record]: EventRow): IndexedEvent {
  return readEvent(account, new RecordReader(record), true) as IndexedEvent;
}

/** One account's events, from their `EVENT_ROW`s joined together. */
export function toWalletEvents(account: string, records: Buffer): WalletEvent[] {
  const events = [];
  for (const reader = new RecordReader(records); !reader.done; ) events.push(readEvent(account, reader, false));
  return events;
}

function readEvent(account: string, reader: RecordReader, indexed: boolean): WalletEvent {
  reader.openRecord();
  reader.openField();
  const block = reader.int32();
  const seq = reader.int32();
  reader.openField();
  const { type, role, ofPost } = kindWithId(reader.int32() % KIND_SLOTS);
  reader.openField();
  const timestamp = formatTime(reader.int32() + 2 ** 31);
  // The column has the six places of VESTS.
  const amount = reader.openField() ? reader.ascii(VESTS.decimals - BLURT.decimals) : null;
  const vesting = reader.openField() ? reader.ascii() : null;
  const other = reader.openField() ? reader.text() : null;
  const note = reader.openField() ? reader.text() : null;
  reader.openField();
  const trxId = reader.take(SIGNED_MARK) ? reader.hex(TRX_ID_BYTES) : null;
  const number = reader.decimalDigits();
  const opInTrx = reader.take(COMMA) ? reader.decimalDigits() : 0;
  const event: WalletEvent = {
    account,
    role,
    op_type: type,
    block_num: block,
    block_seq: seq,
    trx_id: trxId,
    op_in_trx: opInTrx,
    virtual_op: trxId === null ? number : 0,
    timestamp,
    amount,
    symbol: amount === null ? null : "BLURT",
    vesting_amount: vesting,
    vesting_symbol: vesting === null ? null : "VESTS",
    counterparty: ofPost ? null : other,
    memo: ofPost ? null : note,
    author: ofPost ? other : null,
    permlink: ofPost ? note : null,
    request_id: reader.take(REQUEST_MARK) ? reader.decimalDigits() : null,
  };
  if (!indexed) return event;
  (event as IndexedEvent).trx_in_block = trxId === null ? null : number;
  (event as IndexedEvent).extra = reader.take(EXTRA_MARK) ? reader.text() : null;
  return event;
}

/** An array of numbers as a parameter, to be cast from text. It spares the driver's quoting of each element. */
export function numberList(values: { join(): string }): string {
  return `{${values.join()}}`;
}

/** For `decode(string_to_table(…, ','), 'hex')`. */
export function hexList(buffers: readonly Buffer[]): string {
  return buffers.map((buffer) => buffer.toString("hex")).join();
}
