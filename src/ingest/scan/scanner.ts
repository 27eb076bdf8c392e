import { follows, type Times } from "../../events/block-times.ts";
import { DecodeError, decodeOperations } from "../../events/decode.ts";
import type { BlockRange } from "../../events/event.ts";
import { parseNodeTime } from "../../events/time.ts";
import { type PackedBlocks, packEvent } from "../../store/packed-blocks.ts";
import type { AccountNames } from "../../store/write/account-ids.ts";
import { CopyBuffer } from "../../store/write/copy-buffer.ts";
import { allIn, byteSet, Cursor, Literal } from "./cursor.ts";
import { NameCache } from "./name-cache.ts";
import { type Place, packPlainBody, readPlainBody, SHAPES, type Shape } from "./plain-operation.ts";

const [QUOTE, COMMA, COLON, ZERO] = [0x22, 0x2c, 0x3a, 0x30];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];
const [ID_DIGITS, TIME_LENGTH, MAX_INT32] = [40, 19, 2 ** 31 - 1];

const VERSION = new Literal('"jsonrpc":"2.0"');
const RESULT = new Literal('"result":');
const CALL_ID = new Literal('"id":');
const TRX_ID = new Literal('{"trx_id":"');
const NO_ID = new Literal("0".repeat(ID_DIGITS));
const BLOCK = new Literal('","block":');
const TRX_IN_BLOCK = new Literal(',"trx_in_block":');
const OP_IN_TRX = new Literal(',"op_in_trx":');
const VIRTUAL_OP = new Literal(',"virtual_op":');
const TIMESTAMP = new Literal(',"timestamp":"');
const OP = new Literal('","op":["');
const PRODUCER_REWARD = new Literal('producer_reward",');

const HEX_DIGITS = byteSet("0123456789abcdef");

const SHAPES_BY_INITIAL = Array.from({ length: 256 }, (_, byte) =>
  SHAPES.filter(({ type }) => type.charCodeAt(0) === byte),
);

export interface Scanned {
  packed: PackedBlocks;
  /** One block's operations, fully parsed. */
  parse(index: number): unknown;
}

/**
 * The backfill's short cut: from a reply's bytes straight to COPY rows, with no object or string for most operations.
 * It takes only a sound reply in blurtd's own spelling, and leaves all else to `readBatch`, which can say what is wrong.
 * An unusual operation goes to the decoder on its own. A property test holds the two ways to the same rows.
 */
export class Scanner {
  private readonly copy = new CopyBuffer();
  private readonly cache: NameCache;
  private readonly place: Place = { block: 0, seq: 0, seconds: 0, virtualOp: 0, transaction: 0, opInTrx: 0, idAt: 0 };
  private lastVirtualOp = 0;
  private readonly times: Times = { time: 0, earliest: 0, latest: 0 };
  /** The three words of "YYYY-MM-DDT" that were seen last, and that day's start. */
  private readonly day = { a: 0, b: 0, c: 0, seconds: Number.NaN };

  constructor(readonly names: AccountNames) {
    this.cache = new NameCache(names);
  }

  scan(bytes: Buffer, { first, last }: BlockRange): Scanned | undefined {
    const cursor = new Cursor(bytes);
    const results: number[] = [];
    const [times, offsets] = [[] as number[], [0]];
    let earliestEvent = 0;
    this.copy.clear();
    for (let block = first; block <= last; block++) {
      const opened = first === last || cursor.takeByte(block === first ? OPEN_BRACKET : COMMA);
      if (!opened || !this.reply(cursor, block, block - first, results)) return undefined;
      if (!follows(times.at(-1) ?? Number.NEGATIVE_INFINITY, this.times)) return undefined;
      if (block === first) earliestEvent = Math.min(this.times.time, this.times.earliest);
      times.push(this.times.time);
      offsets.push(this.copy.length);
    }
    if (bytes.toString("latin1", cursor.at).replace(/\r?\n$/, "") !== (first === last ? "" : "]")) return undefined;
    return {
      packed: { first, last, times, earliestEvent, offsets, reversible: [], rows: this.copy.copy(), names: this.names },
      parse: (index) => parse(bytes, results[2 * index] as number, results[2 * index + 1] as number),
    };
  }

  /** Gateways put the three members in any order. */
  private reply(cursor: Cursor, block: number, id: number, results: number[]): boolean {
    let seen = 0;
    for (let member = 0; member < 3; member++) {
      if (!cursor.takeByte(member === 0 ? OPEN_BRACE : COMMA)) return false;
      if (cursor.take(VERSION)) {
        seen |= 1;
      } else if (cursor.take(RESULT)) {
        results.push(cursor.at);
        if (!this.operations(cursor, block)) return false;
        results.push(cursor.at);
        seen |= 2;
      } else if (cursor.take(CALL_ID) && cursor.integer() === id) {
        seen |= 4;
      } else {
        return false;
      }
    }
    return seen === 7 && cursor.takeByte(CLOSE_BRACE);
  }

  private operations(cursor: Cursor, block: number): boolean {
    const { place } = this;
    place.block = block;
    place.seq = 0;
    place.transaction = -1;
    this.lastVirtualOp = 0;
    this.times.time = Number.NaN;
    this.times.earliest = Number.POSITIVE_INFINITY;
    this.times.latest = Number.NEGATIVE_INFINITY;
    if (!cursor.takeByte(OPEN_BRACKET)) return false;
    do {
      if (!this.operation(cursor)) return false;
    } while (cursor.takeByte(COMMA));
    return cursor.takeByte(CLOSE_BRACKET);
  }

  private operation(cursor: Cursor): boolean {
    const start = cursor.at;
    if (!this.header(cursor)) return false;
    const timeAt = cursor.at;
    cursor.at += TIME_LENGTH;
    if (!cursor.take(OP)) return false;
    const seconds = this.secondsAt(cursor, timeAt);
    if (Number.isNaN(seconds)) return false;
    for (const shape of SHAPES_BY_INITIAL[cursor.bytes[cursor.at] ?? 0] as Shape[]) {
      if (cursor.take(shape.opening)) return this.walletOperation(cursor, shape, start, seconds);
    }
    if (cursor.take(PRODUCER_REWARD)) this.times.time = seconds;
    else if (!(cursor.plainText() && cursor.takeByte(QUOTE) && cursor.takeByte(COMMA))) return false;
    return cursor.skipObject() && closeOperation(cursor);
  }

  /** Transactions must count up from 0 and virtual operations must rise, as in any block that is whole and not doubled. */
  private header(cursor: Cursor): boolean {
    const { place } = this;
    if (!cursor.take(TRX_ID)) return false;
    place.idAt = cursor.at;
    if (!cursor.take(NO_ID) && !allIn(HEX_DIGITS, cursor.bytes, cursor.at, ID_DIGITS)) return false;
    cursor.at = place.idAt + ID_DIGITS;
    if (!cursor.take(BLOCK) || cursor.integer() !== place.block || !cursor.take(TRX_IN_BLOCK)) return false;
    const transaction = cursor.integer();
    if (transaction < 0 || !cursor.take(OP_IN_TRX) || cursor.integer() < 0 || !cursor.take(VIRTUAL_OP)) return false;
    const virtualOp = cursor.integer();
    if (virtualOp === 0) {
      if (transaction !== place.transaction && transaction !== place.transaction + 1) return false;
      place.opInTrx = transaction === place.transaction ? place.opInTrx + 1 : 0;
      place.transaction = transaction | 0;
    } else {
      if (virtualOp <= this.lastVirtualOp || virtualOp > MAX_INT32) return false;
      this.lastVirtualOp = virtualOp | 0;
    }
    place.virtualOp = virtualOp | 0;
    return cursor.take(TIMESTAMP);
  }

  private walletOperation(cursor: Cursor, shape: Shape, start: number, seconds: number): boolean {
    const { place, copy } = this;
    const body = cursor.at;
    place.seconds = seconds;
    this.times.earliest = Math.min(this.times.earliest, seconds);
    this.times.latest = Math.max(this.times.latest, seconds);
    if (readPlainBody(cursor, shape, this.cache)) {
      packPlainBody(copy, cursor.bytes, shape, place, cursor.at - body);
      return closeOperation(cursor);
    }
    cursor.at = body;
    if (!cursor.skipObject() || !closeOperation(cursor)) return false;
    try {
      for (const event of decodeOperations([parse(cursor.bytes, start, cursor.at)])) {
        event.block_seq = place.seq++;
        if (place.virtualOp === 0) event.op_in_trx = place.opInTrx;
        packEvent(copy, event, this.names);
      }
      return true;
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof DecodeError) return false;
      throw error;
    }
  }

  /** NaN if the text is not a time. */
  private secondsAt({ bytes, view }: Cursor, at: number): number {
    const { day } = this;
    if (view.getInt32(at) !== day.a || view.getInt32(at + 4) !== day.b || view.getInt32(at + 7) !== day.c) {
      const seconds = parseNodeTime(`${bytes.toString("latin1", at, at + 11)}00:00:00`) ?? Number.NaN;
      Object.assign(day, { a: view.getInt32(at), b: view.getInt32(at + 4), c: view.getInt32(at + 7), seconds });
    }
    if (bytes[at + 13] !== COLON || bytes[at + 16] !== COLON) return Number.NaN;
    return day.seconds + below(24, bytes, at + 11) * 3600 + below(60, bytes, at + 14) * 60 + below(60, bytes, at + 17);
  }
}

function closeOperation(cursor: Cursor): boolean {
  return cursor.takeByte(CLOSE_BRACKET) && cursor.takeByte(CLOSE_BRACE);
}

function parse(bytes: Buffer, start: number, end: number) {
  return JSON.parse(new TextDecoder().decode(bytes.subarray(start, end)));
}

/** Two digits, or NaN. */
function below(limit: number, bytes: Buffer, at: number): number {
  const tens = (bytes[at] as number) - ZERO;
  const ones = (bytes[at + 1] as number) - ZERO;
  return tens >= 0 && ones >= 0 && ones <= 9 && tens * 10 + ones < limit ? tens * 10 + ones : Number.NaN;
}
