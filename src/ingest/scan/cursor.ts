const [QUOTE, BACKSLASH, ZERO, NINE] = [0x22, 0x5c, 0x30, 0x39];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];

/** ASCII text of at least four characters, ready to be compared four bytes at a time. */
export class Literal {
  readonly length: number;
  readonly words: Int32Array;

  constructor(text: string) {
    const bytes = Buffer.from(text);
    this.length = bytes.length;
    // The last word overlaps the one before it.
    this.words = Int32Array.from({ length: Math.ceil(bytes.length / 4) }, (_, index) =>
      bytes.readInt32LE(Math.min(index * 4, bytes.length - 4)),
    );
  }
}

/** A place in compact JSON. A method that finds something else than it expects says so, and the caller gives up. */
export class Cursor {
  at = 0;
  readonly view: DataView;

  constructor(readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  take({ length, words }: Literal): boolean {
    const { at, view } = this;
    const last = words.length - 1;
    if (at + length > this.bytes.length || view.getInt32(at + length - 4, true) !== words[last]) return false;
    for (let word = 0; word < last; word++) if (view.getInt32(at + word * 4, true) !== words[word]) return false;
    this.at += length;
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

  /** Moves to the quote that ends a string of printable ASCII without escapes. */
  plainText(): boolean {
    const { bytes } = this;
    let { at } = this;
    for (let byte = bytes[at] as number; byte !== QUOTE; byte = bytes[++at] as number) {
      if (!(byte >= 0x20 && byte < 0x80) || byte === BACKSLASH) return false;
    }
    this.at = at;
    return true;
  }

  /** Moves past an object, following only its strings and brackets. */
  skipObject(): boolean {
    const { bytes } = this;
    let { at } = this;
    if (bytes[at] !== OPEN_BRACE) return false;
    for (let depth = 0; at < bytes.length; ) {
      const byte = bytes[at++];
      if (byte === QUOTE) {
        at = this.afterString(at);
      } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        depth++;
      } else if ((byte === CLOSE_BRACE || byte === CLOSE_BRACKET) && --depth === 0) {
        this.at = at;
        return true;
      }
    }
    return false;
  }

  private afterString(start: number): number {
    const { bytes, view } = this;
    const lastWord = bytes.length - 4;
    let at = start;
    while (at <= lastWord) {
      // The lowest byte that is a quote or a backslash gets its top bit set.
      const word = view.getInt32(at, true);
      const quotes = word ^ 0x22222222;
      const slashes = word ^ 0x5c5c5c5c;
      const found = ((((quotes - 0x01010101) | 0) & ~quotes) | (((slashes - 0x01010101) | 0) & ~slashes)) & 0x80808080;
      if (found === 0) {
        at += 4;
        continue;
      }
      at += (31 - Math.clz32(found & -found)) >> 3;
      if (bytes[at] === QUOTE) return at + 1;
      at += 2;
    }
    return bytes.length;
  }
}
