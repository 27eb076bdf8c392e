import { type Asset, BLURT, digitsIn, VESTS } from "../../events/amounts.ts";
import { AMOUNT, type BatchBuilder, NOTE, OTHER, VESTING } from "../../events/batch.ts";
import { kindsOf } from "../../events/kinds.ts";
import { OP_TYPES, OPERATIONS, type OpType } from "../../events/operations.ts";
import { byteSet, type Cursor, Literal } from "./cursor.ts";
import { MAX_NAME_BYTES, type NameCache } from "./name-cache.ts";

const [QUOTE, COMMA, OPEN_BRACE, CLOSE_BRACE, POINT, ZERO] = [0x22, 0x2c, 0x7b, 0x7d, 0x2e, 0x30];
const MAX_WHOLE_DIGITS = 24;
const DIGITS = byteSet("0123456789");
const NAME_BYTES = byteSet("abcdefghijklmnopqrstuvwxyz0123456789.-");
const BLURT_SYMBOL = new Literal(' BLURT"');
const VESTS_SYMBOL = new Literal(' VESTS"');

// A body's fields, in the order of a shape's `keys`.
const [ACCOUNT_FIELD, OTHER_FIELD, AMOUNT_FIELD, VESTING_FIELD, NOTE_FIELD] = [0, 1, 2, 3, 4];
const FIELDS = 5;

interface Body {
  keys: (Literal | undefined)[];
  /** A bit for each key. 0 for a type that always goes to the decoder. */
  fields: number;
}

/** A wallet operation's type, and how to read it when it is plain. Made from the decoder's own table. */
export interface Shape extends Body {
  type: OpType;
  /** From after the type's opening quote to the body. */
  opening: Literal;
  kinds: number[];
  /** The account's own field, in an author's reward. */
  otherField: number;
}

// A variant needs no shape: it is for bodies that the main layout cannot read, and those go to the decoder.
export const SHAPES: readonly Shape[] = OP_TYPES.map((type) => {
  const { parties, counterparty, amount, vesting, memo, post, requestId } = OPERATIONS[type];
  const names = [parties[0][0], parties[1]?.[0] ?? counterparty ?? post?.[0], amount, vesting, memo ?? post?.[1]];
  const keys = names.map((name, field) =>
    name && names.indexOf(name) === field ? new Literal(`"${name}":"`) : undefined,
  );
  return {
    type,
    opening: new Literal(`${type}",`),
    kinds: kindsOf(type).map(({ id }) => id),
    keys,
    fields: requestId ? 0 : keys.reduce((bits, key, field) => (key ? bits | (1 << field) : bits), 0),
    otherField: names[OTHER_FIELD] === names[ACCOUNT_FIELD] ? ACCOUNT_FIELD : OTHER_FIELD,
  };
});

export const PRODUCER_REWARD: Body = {
  keys: [new Literal('"producer":"'), undefined, undefined, new Literal('"vesting_shares":"')],
  fields: (1 << ACCOUNT_FIELD) | (1 << VESTING_FIELD),
};

// Where each field of the body that was read last starts and ends.
const starts = new Int32Array(FIELDS);
const ends = new Int32Array(FIELDS);

/** Reads a body that has exactly its type's fields, each valid and without escapes. False for any other. */
export function readPlainBody(cursor: Cursor, { keys, fields }: Body): boolean {
  for (let left = fields; left !== 0; ) {
    if (!cursor.takeByte(left === fields ? OPEN_BRACE : COMMA)) return false;
    let field = 0;
    while (field < FIELDS && !((left >> field) & 1 && cursor.take(keys[field] as Literal))) field++;
    if (field === FIELDS || !readValue(cursor, field)) return false;
    left ^= 1 << field;
  }
  return fields !== 0 && cursor.takeByte(CLOSE_BRACE);
}

function readValue(cursor: Cursor, field: number): boolean {
  starts[field] = cursor.at;
  if (field === AMOUNT_FIELD) return readAmount(cursor, field, BLURT) && cursor.take(BLURT_SYMBOL);
  if (field === VESTING_FIELD) return readAmount(cursor, field, VESTS) && cursor.take(VESTS_SYMBOL);
  const valid = field === NOTE_FIELD ? cursor.plainText() : readName(cursor);
  ends[field] = cursor.at;
  return valid && cursor.takeByte(QUOTE);
}

function readName(cursor: Cursor): boolean {
  const length = cursor.skipAll(NAME_BYTES);
  return length > 0 && length <= MAX_NAME_BYTES;
}

function readAmount(cursor: Cursor, field: number, { decimals }: Asset): boolean {
  const padded = cursor.bytes[cursor.at] === ZERO;
  const digits = cursor.skipAll(DIGITS);
  if (digits === 0 || digits > (padded ? 1 : MAX_WHOLE_DIGITS) || !cursor.takeByte(POINT)) return false;
  const places = cursor.skipAll(DIGITS);
  ends[field] = cursor.at;
  return places === decimals;
}

/** Of the body that was just read: the name index of the account on this side. */
export function accountOf(cursor: Cursor, side: number, names: NameCache): number {
  return names.indexOf(cursor, starts[side] as number, ends[side] as number);
}

/** Of the body that was just read, in millionths. */
export function vestsOf({ bytes }: Cursor): number {
  const end = ends[VESTING_FIELD] as number;
  const point = end - VESTS.decimals - 1;
  return digitsIn(bytes, starts[VESTING_FIELD] as number, point) * 1e6 + digitsIn(bytes, point + 1, end);
}

/** Of the body that was just read: fills in the event of this side, which was just added. */
export function setFields(batch: BatchBuilder, view: DataView, { fields, otherField }: Shape, side: number): void {
  setField(batch, OTHER, view, fields, side === 0 ? otherField : ACCOUNT_FIELD);
  setField(batch, AMOUNT, view, fields, AMOUNT_FIELD);
  setField(batch, VESTING, view, fields, VESTING_FIELD);
  setField(batch, NOTE, view, fields, NOTE_FIELD);
}

function setField(batch: BatchBuilder, column: number, view: DataView, fields: number, field: number): void {
  if ((fields >> field) & 1) batch.setBytes(column, view, starts[field] as number, ends[field] as number);
}
