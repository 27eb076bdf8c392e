// Events on their way to the store, in typed columns. As objects they would take four times the memory.
import { timesOf } from "./block-times.ts";
import type { Block, BlockRange, IndexedEvent, Production, ReversibleBlock } from "./event.ts";
import { type Kind, kindsOf } from "./kinds.ts";
import type { NameTable } from "./name-table.ts";
import { secondsOf } from "./time.ts";

// Where each column lies among an event's cells. These hold a number; ACCOUNT is an index into the batch's names.
export const BLOCK = 0;
export const SEQ = 1;
export const SECONDS = 2;
export const KIND = 3;
export const ACCOUNT = 4;
export const VIRTUAL_OP = 5;
export const TRX_IN_BLOCK = 6;
export const OP_IN_TRX = 7;
// These hold where a value starts and ends in the batch's bytes. An end of 0 is null.
export const AMOUNT = 8;
export const VESTING = 10;
/** The counterparty, or a post's author. */
export const OTHER = 12;
/** The memo, or a post's permlink. */
export const NOTE = 14;
/** 20 bytes. Null for a virtual operation. */
export const TRX_ID = 16;
export const REQUEST_ID = 18;
export const EXTRA = 20;
export const CELLS = 22;

/** Consecutive blocks and their events. An event's cells lie side by side, since the store takes events out of order. */
export interface EventBatch extends BlockRange {
  cells: Uint32Array;
  bytes: Uint8Array;
  names: NameTable;
  /** Where each block's cells start, and where the last one's end. */
  offsets: number[];
  times: number[];
  /** Empty for blocks that did not come from a node. */
  production: Production[];
  /** The lowest time in the first block, its events' included. */
  earliestEvent: number;
  reversible: ReversibleBlock[];
  /** The node on whose word alone the blocks rest, if any. */
  uncheckedSource?: string;
}

/** Fills one batch after another. A text column is set on the event that was added last. */
export class BatchBuilder {
  private cells = new Uint32Array(1024 * CELLS);
  private bytes = Buffer.allocUnsafeSlow(64 * 1024);
  private view = new DataView(this.bytes.buffer);
  private row = 0;
  private used = 0;
  private block = 0;
  private seq = 0;
  private offsets: number[] = [];
  private times: number[] = [];
  private production: Production[] = [];
  private earliestEvent = 0;

  constructor(readonly names: NameTable) {}

  start(firstBlock: number): void {
    this.row = -CELLS;
    // So that an empty value, too, ends above 0.
    this.used = 1;
    this.block = firstBlock;
    this.seq = 0;
    this.offsets = [0];
    this.times = [];
    this.production = [];
  }

  add(kind: number, account: number, seconds: number, virtualOp: number, trxInBlock: number, opInTrx: number): void {
    const row = this.nextRow();
    const { cells } = this;
    cells[row + BLOCK] = this.block;
    cells[row + SEQ] = this.seq++;
    cells[row + SECONDS] = seconds;
    cells[row + KIND] = kind;
    cells[row + ACCOUNT] = account;
    cells[row + VIRTUAL_OP] = virtualOp;
    cells[row + TRX_IN_BLOCK] = trxInBlock;
    cells[row + OP_IN_TRX] = opInTrx;
    for (let cell = row + AMOUNT; cell < row + CELLS; cell++) cells[cell] = 0;
  }

  addEvent(event: IndexedEvent, opInTrx = event.op_in_trx): void {
    const kind = kindsOf(event.op_type).find(({ role }) => role === event.role) as Kind;
    const account = this.names.indexOf(event.account);
    this.add(kind.id, account, secondsOf(event.timestamp), event.virtual_op, event.trx_in_block ?? 0, opInTrx);
    this.setText(AMOUNT, event.amount);
    this.setText(VESTING, event.vesting_amount);
    this.setText(OTHER, event.counterparty ?? event.author);
    this.setText(NOTE, event.memo ?? event.permlink);
    this.setText(TRX_ID, event.trx_id, "hex");
    this.setText(REQUEST_ID, event.request_id === null ? null : String(event.request_id));
    this.setText(EXTRA, event.extra);
  }

  /** The source must go on for three bytes past `to`. */
  setBytes(column: number, source: DataView, from: number, to: number): void {
    const start = this.claim(column, to - from);
    const { view } = this;
    for (let at = from; at < to; at += 4) view.setInt32(start + at - from, source.getInt32(at, true), true);
  }

  /** From lower-case hex digits. */
  setHex(column: number, source: Uint8Array, from: number, to: number): void {
    let at = this.claim(column, (to - from) >> 1);
    const { bytes } = this;
    for (let digit = from; digit < to; digit += 2) {
      bytes[at++] = (nibble(source[digit] as number) << 4) | nibble(source[digit + 1] as number);
    }
  }

  endBlock(time: number, earliestEvent: number, production: Production | undefined): void {
    if (production) this.production.push(production);
    if (this.times.push(time) === 1) this.earliestEvent = Math.min(time, earliestEvent);
    this.offsets.push(this.row + CELLS);
    this.block++;
    this.seq = 0;
  }

  finish(): EventBatch {
    const { names, offsets, times, production, earliestEvent } = this;
    const cells = this.cells.slice(0, this.row + CELLS);
    // With room for a reader that takes four bytes at a time.
    const bytes = new Uint8Array(this.bytes.buffer.slice(0, this.used + 3));
    const [first, last] = [this.block - times.length, this.block - 1];
    return { first, last, cells, bytes, names, offsets, times, production, earliestEvent, reversible: [] };
  }

  private setText(column: number, text: string | null, encoding: "utf8" | "hex" = "utf8"): void {
    if (text === null) return;
    const start = this.claim(column, Buffer.byteLength(text, encoding));
    this.bytes.write(text, start, encoding);
  }

  private nextRow(): number {
    this.row += CELLS;
    if (this.row === this.cells.length) {
      const grown = new Uint32Array(2 * this.row);
      grown.set(this.cells);
      this.cells = grown;
    }
    return this.row;
  }

  private claim(column: number, length: number): number {
    const start = this.used;
    this.used += length;
    if (this.used + 4 > this.bytes.length) {
      const grown = Buffer.allocUnsafeSlow(2 * this.used);
      this.bytes.copy(grown, 0, 0, start);
      this.bytes = grown;
      this.view = new DataView(grown.buffer);
    }
    this.cells[this.row + column] = start;
    this.cells[this.row + column + 1] = this.used;
    return start;
  }
}

function nibble(digit: number): number {
  return (digit & 15) + 9 * (digit >> 6);
}

export function toBatch(blocks: readonly Block[], builder: BatchBuilder): EventBatch {
  const first = blocks[0]?.number;
  if (first === undefined || blocks.some((block, index) => block.number !== first + index)) {
    throw new RangeError("a batch needs one or more consecutive blocks");
  }
  builder.start(first);
  for (const block of blocks) {
    for (const event of block.events) builder.addEvent(event);
    builder.endBlock(block.time, timesOf(block).earliest, block.production);
  }
  return { ...builder.finish(), reversible: blocks.flatMap(({ number, link }) => (link ? { number, ...link } : [])) };
}

/** The parts of the batches that lie in the range. */
export function sliceBatches(batches: readonly EventBatch[], range: BlockRange): EventBatch[] {
  return batches.flatMap((batch) => {
    const [first, last] = [Math.max(batch.first, range.first), Math.min(batch.last, range.last)];
    if (first > last) return [];
    if (first === batch.first && last === batch.last) return [batch];
    const [start, end] = [first - batch.first, last - batch.first + 1];
    return {
      ...batch,
      first,
      last,
      times: batch.times.slice(start, end),
      production: batch.production.slice(start, end),
      earliestEvent: start === 0 ? batch.earliestEvent : (batch.times[start] as number),
      reversible: batch.reversible.filter(({ number }) => first <= number && number <= last),
      offsets: batch.offsets.slice(start, end + 1),
    };
  });
}
