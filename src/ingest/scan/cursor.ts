import { isUtf8 } from "node:buffer";

const [QUOTE, BACKSLASH, ZERO, NINE] = [0x22, 0x5c, 0x30, 0x39];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];
const [COMMA, COLON, LETTER_U] = [0x2c, 0x3a, 0x75];
const MAX_DEPTH = 64;
const SCALAR = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
const SCALAR_BYTES = byteSet("0123456789+-.Etruefalsn");
const ESCAPES = byteSet('"\\/bfnrt');
const HEX_DIGITS = byteSet("0123456789abcdefABCDEF");

export function byteSet(characters: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(characters.includes(String.fromCharCode(byte))));
}

/** ASCII text, ready to be compared eight bytes at a time. As a float, no eight ASCII bytes are NaN or zero. */
export class Literal {
  readonly length: number;
  /** The last word overlaps the one before it. A text shorter than a word is two overlapping halves. */
  readonly first: number;
  readonly last: number;
  readonly middle: Float64Array;

  constructor(text: string) {
    const bytes = Buffer.from(text);
    const { length } = bytes;
    this.length = length;
    this.first = length < 8 ? bytes.readInt32LE(0) : bytes.readDoubleLE(0);
    this.last = length < 8 ? bytes.readInt32LE(length - 4) : bytes.readDoubleLE(length - 8);
    this.middle = Float64Array.from({ length: Math.max(0, Math.ceil(length / 8) - 2) }, (_, word) =>
      bytes.readDoubleLE(8 * word + 8),
    );
  }
}

/** A place in compact JSON. A method that finds something else than it expects says so, and the caller gives up. */
export class Cursor {
  at = 0;
  readonly view: DataView;
  readonly length: number;

  constructor(readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.length = bytes.length;
  }

  take(literal: Literal): boolean {
    const { at, view } = this;
    const end = at + literal.length;
    if (end > this.length) return false;
    if (literal.length < 8) {
      if (view.getInt32(at, true) !== literal.first || view.getInt32(end - 4, true) !== literal.last) return false;
    } else {
      if (view.getFloat64(at, true) !== literal.first || view.getFloat64(end - 8, true) !== literal.last) return false;
      for (let word = at + 8; word < end - 8; word += 8)
        if (view.getFloat64(word, true) !== literal.middle[((word - at) >> 3) - 1]) return false;
    }
    this.at = end;
    return true;
  }

  takeByte(byte: number): boolean {
    if (this.bytes[this.at] !== byte) return false;
    this.at++;
    return true;
  }

  /** A whole number of up to ten digits, or -1. */
  integer(): number {
    const { bytes, at: start } = this;
    let value = 0;
    let at = start;
    for (let byte = bytes[at] as number; byte >= ZERO && byte <= NINE; byte = bytes[++at] as number) {
      value = value * 10 + byte - ZERO;
    }
    this.at = at;
    return at === start || at - start > 10 || (bytes[start] === ZERO && at - start > 1) ? -1 : value;
  }

  /** Returns how many bytes it moved. */
  skipAll(set: Uint8Array): number {
    const { bytes, at: start } = this;
    let at = start;
    while (at < bytes.length && set[bytes[at] as number] === 1) at++;
    this.at = at;
    return at - start;
  }

  /** Moves to the quote that ends a string of valid UTF-8 without escapes. */
  plainText(): boolean {
    const { bytes, at: start } = this;
    this.at = this.nextSpecial(start);
    if (bytes[this.at] !== QUOTE) return false;
    let bits = 0;
    for (let at = start; at < this.at; at += 4) bits |= this.view.getInt32(Math.min(at, bytes.length - 4));
    return (bits & 0x80808080) === 0 || isUtf8(bytes.subarray(start, this.at));
  }

  /** Moves past an object, if it is valid JSON. Less would not do: a reply with a piece cut out can keep its brackets in balance. */
  skipObject(): boolean {
    return this.bytes[this.at] === OPEN_BRACE && this.skipValue(0);
  }

  private skipValue(depth: number): boolean {
    const byte = this.bytes[this.at];
    if (byte === QUOTE) return this.skipString();
    if (byte !== OPEN_BRACE && byte !== OPEN_BRACKET) return this.skipScalar();
    const closing = byte === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET;
    this.at++;
    if (this.takeByte(closing)) return true;
    do {
      if (byte === OPEN_BRACE && !(this.skipString() && this.takeByte(COLON))) return false;
      if (depth === MAX_DEPTH || !this.skipValue(depth + 1)) return false;
    } while (this.takeByte(COMMA));
    return this.takeByte(closing);
  }

  private skipScalar(): boolean {
    const { bytes, at: start } = this;
    if (this.integer() >= 0 && !SCALAR_BYTES[bytes[this.at] as number]) return true;
    this.skipAll(SCALAR_BYTES);
    return SCALAR.test(bytes.toString("latin1", start, this.at));
  }

  skipString(): boolean {
    const { bytes } = this;
    if (bytes[this.at] !== QUOTE) return false;
    for (let at = this.nextSpecial(this.at + 1); ; at = this.nextSpecial(at + 2)) {
      if (bytes[at] === QUOTE) {
        this.at = at + 1;
        return true;
      }
      if (bytes[at] !== BACKSLASH) return false;
      const escaped = bytes[at + 1] as number;
      if (escaped === LETTER_U ? !allIn(HEX_DIGITS, bytes, at + 2, 4) : !ESCAPES[escaped]) return false;
    }
  }

  /** The next quote, backslash or control character, or the end. It looks at four bytes at a time. */
  private nextSpecial(start: number): number {
    const { view } = this;
    const lastWord = this.length - 4;
    for (let at = start; at <= lastWord; at += 4) {
      // The lowest such byte goes below zero, and so gets its top bit set.
      const word = view.getInt32(at, true);
      const found = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
      if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
    }
    return this.length;
  }
}

export function allIn(set: Uint8Array, bytes: Buffer, start: number, length: number): boolean {
  let all = 1;
  for (let at = start; at < start + length; at++) all &= set[bytes[at] as number] as number;
  return all === 1;
}
