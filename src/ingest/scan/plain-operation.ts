import { type Asset, BLURT, VESTS } from "../../events/amounts.ts";
import { OP_TYPES, OPERATIONS, type OpType, ROLES } from "../../events/operations.ts";
import { COLUMNS, MAX_FIXED_BYTES } from "../../store/packed-blocks.ts";
import type { CopyBuffer } from "../../store/write/copy-buffer.ts";
import { type Cursor, Literal } from "./cursor.ts";
import type { NameCache } from "./name-cache.ts";

const [QUOTE, COMMA, OPEN_BRACE, CLOSE_BRACE, POINT, ZERO, NINE] = [0x22, 0x2c, 0x7b, 0x7d, 0x2e, 0x30, 0x39];
const MAX_WHOLE_DIGITS = 24;
const SYMBOLS = { BLURT: new Literal(' BLURT"'), VESTS: new Literal(' VESTS"') };

// What a field is to its events.
const [ACCOUNT, COUNTERPARTY, AUTHOR, AMOUNT, VESTING, MEMO, PERMLINK] = [0, 1, 2, 3, 4, 5, 6];
const SLOTS = 7;

/** A wallet operation's type, and how to read it when it is plain. Made from the decoder's own table. */
export interface Shape {
  type: OpType;
  /** From after the type's opening quote to the body. */
  opening: Literal;
  id: number;
  roles: number[];
  /** Empty for a type that always goes to the decoder. */
  fields: { key: Literal; slots: number[] }[];
}

export const SHAPES: readonly Shape[] = OP_TYPES.map((type) => {
  const { id, parties, counterparty, amount, vesting, memo, post, requestId, variant } = OPERATIONS[type];
  const names = [parties[0][0], parties[1]?.[0] ?? counterparty, post?.[0], amount, vesting, memo, post?.[1]];
  const fields = [...new Set(names)]
    .filter((name) => name !== undefined)
    .map((name) => ({
      key: new Literal(`"${name}":"`),
      slots: [...names.keys()].filter((slot) => names[slot] === name),
    }));
  const roles = parties.map(([, role]) => ROLES.indexOf(role) + 1);
  return { type, opening: new Literal(`${type}",`), id, roles, fields: variant || requestId ? [] : fields };
});

/** Where an operation stands in its block. */
export interface Place {
  block: number;
  seq: number;
  seconds: number;
  virtualOp: number;
  transaction: number;
  opInTrx: number;
  /** Offset of the transaction id's 40 digits. */
  idAt: number;
}

// For each slot: a name's index, or where its text starts; -1 if the operation has none.
const values = new Int32Array(SLOTS);
const ends = new Int32Array(SLOTS);

/** Reads a body that has exactly its type's fields, each valid and in plain ASCII. False for any other. */
export function readPlainBody(cursor: Cursor, { fields }: Shape, names: NameCache): boolean {
  for (let slot = 0; slot < SLOTS; slot++) values[slot] = -1;
  for (let count = 0; count < fields.length; count++) {
    if (!cursor.takeByte(count === 0 ? OPEN_BRACE : COMMA)) return false;
    let slots: number[] | undefined;
    for (let index = 0; index < fields.length && !slots; index++) {
      const field = fields[index] as Shape["fields"][number];
      if (values[field.slots[0] as number] === -1 && cursor.take(field.key)) slots = field.slots;
    }
    if (!slots || !readValue(cursor, slots[0] as number, names)) return false;
    if (slots.length > 1) values[slots[1] as number] = values[slots[0] as number] as number;
  }
  return fields.length > 0 && cursor.takeByte(CLOSE_BRACE);
}

function readValue(cursor: Cursor, slot: number, names: NameCache): boolean {
  const start = cursor.at;
  values[slot] = start;
  if (slot === AMOUNT || slot === VESTING) return readAmount(cursor, slot, slot === AMOUNT ? BLURT : VESTS);
  if (!cursor.plainText()) return false;
  ends[slot] = cursor.at;
  if (slot <= AUTHOR) values[slot] = names.indexOf(cursor, start);
  return values[slot] !== -1 && cursor.takeByte(QUOTE);
}

function readAmount(cursor: Cursor, slot: number, { decimals, symbol }: Asset): boolean {
  const { bytes, at: start } = cursor;
  const point = afterDigits(bytes, start);
  const digits = point - start;
  if (bytes[point] !== POINT || digits === 0 || digits > MAX_WHOLE_DIGITS || (digits > 1 && bytes[start] === ZERO))
    return false;
  cursor.at = afterDigits(bytes, point + 1);
  ends[slot] = cursor.at;
  return cursor.at === point + 1 + decimals && cursor.take(symbol === "BLURT" ? SYMBOLS.BLURT : SYMBOLS.VESTS);
}

function afterDigits(bytes: Buffer, start: number): number {
  let at = start;
  while ((bytes[at] as number) >= ZERO && (bytes[at] as number) <= NINE) at++;
  return at;
}

/** Writes the rows of the body that was just read, field for field as `packEvent` does. */
export function packPlainBody(copy: CopyBuffer, bytes: Buffer, shape: Shape, place: Place, bodyBytes: number): void {
  const signed = place.virtualOp === 0;
  for (let party = 0; party < shape.roles.length; party++) {
    copy.startRow(COLUMNS, MAX_FIXED_BYTES + bodyBytes);
    copy.timestamp(place.seconds);
    copy.smallint(shape.id);
    copy.integer(nameIn(party === 0 ? ACCOUNT : COUNTERPARTY));
    copy.integer(nameIn(party === 0 ? COUNTERPARTY : ACCOUNT));
    copy.integer(nameIn(AUTHOR));
    copy.numericFrom(bytes, values[AMOUNT] as number, ends[AMOUNT] as number, BLURT.decimals);
    copy.numericFrom(bytes, values[VESTING] as number, ends[VESTING] as number, VESTS.decimals);
    copy.integer(place.block);
    copy.integer(place.seq++);
    copy.smallint(shape.roles[party] as number);
    copy.integer(signed ? null : place.virtualOp);
    copy.integer(signed ? place.transaction : null);
    copy.integer(signed ? place.opInTrx : null);
    copy.bigint(null);
    copy.hexFrom(bytes, signed ? place.idAt : -1, place.idAt + 40);
    copy.bytesFrom(bytes, values[MEMO] as number, ends[MEMO] as number);
    copy.bytesFrom(bytes, values[PERMLINK] as number, ends[PERMLINK] as number);
    copy.string(null, "utf8");
  }
}

function nameIn(slot: number): number | null {
  return values[slot] === -1 ? null : (values[slot] as number);
}
