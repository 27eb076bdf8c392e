import { BatchBuilder, type EventBatch, TRX_ID } from "../../events/batch.ts";
import { follows, type Times } from "../../events/block-times.ts";
import { DecodeError, decodeOperations } from "../../events/decode.ts";
import { type BlockRange, MAX_INT32, NO_TRANSACTION } from "../../events/event.ts";
import { NameTable } from "../../events/name-table.ts";
import { noteOperation, notePay, unknownProduction } from "../../events/production.ts";
import { OperationSequence } from "../../events/sequence.ts";
import { allIn, byteSet, Cursor, Literal } from "./cursor.ts";
import { NameCache } from "./name-cache.ts";
import {
  accountOf,
  PRODUCER_REWARD,
  readPlainBody,
  SHAPES,
  type Shape,
  setFields,
  vestsOf,
} from "./plain-operation.ts";
import { TIME_LENGTH, TimeReader } from "./time-reader.ts";

const [QUOTE, COMMA] = [0x22, 0x2c];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];
const ID_DIGITS = 40;
const HEX_DIGITS = byteSet("0123456789abcdef");

const VERSION = new Literal('"jsonrpc":"2.0"');
const RESULT = new Literal('"result":');
const CALL_ID = new Literal('"id":');
const OPENING = new Literal('{"trx_id":');
// How most virtual operations start, and go on after their block's number.
const NO_ID = new Literal(`{"trx_id":"${"0".repeat(ID_DIGITS)}","block":`);
const END_OF_BLOCK = new Literal(`,"trx_in_block":${NO_TRANSACTION},"op_in_trx":0,"virtual_op":`);
const BLOCK = new Literal(',"block":');
const TRX_IN_BLOCK = new Literal(',"trx_in_block":');
const OP_IN_TRX = new Literal(',"op_in_trx":');
const VIRTUAL_OP = new Literal(',"virtual_op":');
const TIMESTAMP = new Literal(',"timestamp":"');
const OP = new Literal('","op":["');
const PAYS_PRODUCER = new Literal('producer_reward",');
const HARDFORK = new Literal('hardfork",');

const SHAPES_BY_INITIAL = Array.from({ length: 256 }, (_, byte) =>
  SHAPES.filter(({ type }) => type.charCodeAt(0) === byte),
);

export interface Scanned {
  batch: EventBatch;
  /** One block's operations, fully parsed. */
  parse(index: number): unknown;
}

/**
 * The backfill's short cut: from a reply's bytes straight into a batch, with no object or string for most operations.
 * It takes only a regular reply in blurtd's own spelling, and leaves all else to `readBatch`, which can say what is wrong.
 * An unusual operation goes to the decoder on its own. Property tests hold the two ways to the same rows.
 */
export class Scanner {
  readonly builder: BatchBuilder;
  private readonly names: NameCache;
  private readonly sequence = new OperationSequence();
  private readonly clock = new TimeReader();
  private readonly times: Times = { time: 0, earliest: 0, latest: 0 };
  // A table of their own, since a producer need have no event, and so no id in the store.
  private readonly producers = new NameCache(new NameTable());
  private production = unknownProduction();
  private producerRewards = 0;

  constructor(names: NameTable) {
    this.builder = new BatchBuilder(names);
    this.names = new NameCache(names);
  }

  scan(bytes: Buffer, { first, last }: BlockRange): Scanned | undefined {
    const cursor = new Cursor(bytes);
    const results: number[] = [];
    this.builder.start(first);
    for (let block = first, before = Number.NEGATIVE_INFINITY; block <= last; block++) {
      const opened = first === last || cursor.takeByte(block === first ? OPEN_BRACKET : COMMA);
      if (!opened || !this.reply(cursor, block, block - first, results) || !follows(before, this.times))
        return undefined;
      before = this.times.time;
      this.builder.endBlock(before, this.times.earliest, this.production);
    }
    if (bytes.toString("latin1", cursor.at).replace(/\r?\n$/, "") !== (first === last ? "" : "]")) return undefined;
    return {
      batch: this.builder.finish(),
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
    const { sequence, times } = this;
    sequence.reset();
    this.production = unknownProduction();
    this.producerRewards = 0;
    times.earliest = Number.POSITIVE_INFINITY;
    times.latest = Number.NEGATIVE_INFINITY;
    if (!cursor.takeByte(OPEN_BRACKET)) return false;
    do {
      if (!this.operation(cursor, block)) return false;
    } while (cursor.takeByte(COMMA));
    const regular = this.producerRewards === 1 && !sequence.skipsTransaction && !sequence.repeatsNumber;
    return regular && cursor.takeByte(CLOSE_BRACKET);
  }

  private operation(cursor: Cursor, block: number): boolean {
    const start = cursor.at;
    const idAt = start + OPENING.length + 1;
    if (!(cursor.take(NO_ID) || takeId(cursor, idAt)) || cursor.integer() !== block) return false;
    const transaction = cursor.take(END_OF_BLOCK) ? NO_TRANSACTION : takeTransaction(cursor);
    if (transaction < 0) return false;
    const virtualOp = cursor.integer();
    if (virtualOp < 0 || virtualOp > MAX_INT32 || !cursor.take(TIMESTAMP)) return false;
    const signed = this.sequence.next(transaction, virtualOp);
    if (signed) this.production.hasTransactions = true;
    const timeAt = cursor.at;
    cursor.at += TIME_LENGTH;
    if (!cursor.take(OP)) return false;
    const seconds = this.clock.secondsAt(cursor, timeAt);
    if (Number.isNaN(seconds)) return false;

    const shape = takeShape(cursor);
    if (!shape) return this.otherOperation(cursor, seconds);
    if (seconds < this.times.earliest) this.times.earliest = seconds;
    if (seconds > this.times.latest) this.times.latest = seconds;
    const body = cursor.at;
    const plain = readPlainBody(cursor, shape) && (!signed || allIn(HEX_DIGITS, cursor.bytes, idAt, ID_DIGITS));
    if (!plain) return this.decode(cursor, start, body, signed);
    if (!closeOperation(cursor)) return false;
    const { builder } = this;
    for (let side = 0; side < shape.kinds.length; side++) {
      const account = accountOf(cursor, side, this.names);
      builder.add(
        shape.kinds[side] as number,
        account,
        seconds,
        virtualOp,
        signed ? transaction : 0,
        signed ? this.sequence.opInTrx : 0,
      );
      setFields(builder, cursor.view, shape, side);
      if (signed) builder.setHex(TRX_ID, cursor.bytes, idAt, idAt + ID_DIGITS);
    }
    return true;
  }

  private otherOperation(cursor: Cursor, seconds: number): boolean {
    if (cursor.take(HARDFORK)) return this.noteBody(cursor, "hardfork");
    if (!cursor.take(PAYS_PRODUCER)) {
      const named = cursor.plainText() && cursor.takeByte(QUOTE) && cursor.takeByte(COMMA);
      return named && cursor.skipObject() && closeOperation(cursor);
    }
    this.times.time = seconds;
    this.producerRewards++;
    const body = cursor.at;
    if (!readPlainBody(cursor, PRODUCER_REWARD)) {
      cursor.at = body;
      return this.noteBody(cursor, "producer_reward");
    }
    const producer = this.producers.names.names[accountOf(cursor, 0, this.producers)] as string;
    notePay(this.production, producer, vestsOf(cursor));
    return closeOperation(cursor);
  }

  private noteBody(cursor: Cursor, type: string): boolean {
    const body = cursor.at;
    if (!cursor.skipObject()) return false;
    noteOperation(this.production, [type, parse(cursor.bytes, body, cursor.at)]);
    return closeOperation(cursor);
  }

  private decode(cursor: Cursor, start: number, body: number, signed: boolean): boolean {
    cursor.at = body;
    if (!cursor.skipObject() || !closeOperation(cursor)) return false;
    try {
      for (const event of decodeOperations([parse(cursor.bytes, start, cursor.at)]))
        this.builder.addEvent(event, signed ? this.sequence.opInTrx : 0);
      return true;
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof DecodeError) return false;
      throw error;
    }
  }
}

function takeId(cursor: Cursor, idAt: number): boolean {
  return cursor.take(OPENING) && cursor.skipString() && cursor.at === idAt + ID_DIGITS + 1 && cursor.take(BLOCK);
}

/** `trx_in_block`, or -1. */
function takeTransaction(cursor: Cursor): number {
  const transaction = cursor.take(TRX_IN_BLOCK) ? cursor.integer() : -1;
  return cursor.take(OP_IN_TRX) && cursor.integer() >= 0 && cursor.take(VIRTUAL_OP) ? transaction : -1;
}

function takeShape(cursor: Cursor): Shape | undefined {
  const shapes = SHAPES_BY_INITIAL[cursor.bytes[cursor.at] ?? 0] as Shape[];
  for (let index = 0; index < shapes.length; index++)
    if (cursor.take((shapes[index] as Shape).opening)) return shapes[index];
  return undefined;
}

function closeOperation(cursor: Cursor): boolean {
  return cursor.takeByte(CLOSE_BRACKET) && cursor.takeByte(CLOSE_BRACE);
}

function parse(bytes: Buffer, start: number, end: number) {
  return JSON.parse(bytes.toString("utf8", start, end));
}
