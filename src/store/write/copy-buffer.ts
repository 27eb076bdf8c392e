export const COPY_HEADER: Buffer = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
export const COPY_TRAILER: Buffer = Buffer.from([0xff, 0xff]);
const ZERO = 0x30;

/** Writes the values of a binary COPY, which needs no escaping and spares the server all parsing. */
export class CopyBuffer {
  length = 0;
  private readonly bytes: Buffer;
  private readonly view: DataView;

  constructor(readonly capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
    this.view = new DataView(this.bytes.buffer);
  }

  get written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  int8(value: number): void {
    this.bytes[this.length++] = value;
  }

  int16(value: number): void {
    this.view.setInt16(this.length, value);
    this.length += 2;
  }

  int32(value: number): void {
    this.view.setInt32(this.length, value);
    this.length += 4;
  }

  /** For a field whose size is known only once it is written: returns what `endField` takes. */
  startField(): number {
    this.length += 4;
    return this.length;
  }

  endField(start: number): void {
    this.view.setInt32(start - 4, this.length - start);
  }

  /** Source and buffer must both go on for three more bytes. */
  append(source: DataView, from: number, to: number): void {
    const { view } = this;
    const shift = this.length - from;
    for (let at = from; at < to; at += 4) view.setInt32(at + shift, source.getInt32(at, true), true);
    this.length = to + shift;
  }

  decimalDigits(value: number): void {
    if (value > 9) this.decimalDigits((value / 10) | 0);
    this.int8(ZERO + (value % 10));
  }

  /** A whole field, from digits with a point and so many places. PostgreSQL keeps them in fours around the point. */
  numeric(source: DataView, from: number, to: number, places: number): void {
    const point = to - places - 1;
    const wholeGroups = (point - from + 3) >> 2;
    const groups = wholeGroups + ((places + 3) >> 2);
    this.int32(8 + 2 * groups);
    this.int32((groups << 16) | (wholeGroups - 1));
    // The sign, which is 0 for positive, and then the scale.
    this.int32(places);
    for (let at = from, end = point - 4 * (wholeGroups - 1); at < point; at = end, end += 4)
      this.int16(digitsValue(source, at, end));
    for (let at = point + 1; at < to; at += 4) {
      const digits = Math.min(4, to - at);
      this.int16(digitsValue(source, at, at + digits) * (PADDING[digits] as number));
    }
  }
}

const PADDING = Int16Array.of(0, 1000, 100, 10, 1);

function digitsValue(source: DataView, from: number, to: number): number {
  let value = 0;
  for (let at = from; at < to; at++) value = value * 10 + source.getUint8(at) - ZERO;
  return value;
}
