export const COPY_HEADER: Buffer = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
export const COPY_TRAILER: Buffer = Buffer.from([0xff, 0xff]);
const INITIAL_BYTES = 64 * 1024;
const POSTGRES_EPOCH = Date.UTC(2000, 0, 1) / 1000;
const DIGITS = Buffer.alloc(64);
const ZERO = "0".charCodeAt(0);

/**
 * Builds the rows of a binary COPY. Binary needs no escaping, and spares the server all parsing.
 * The methods that read from a source write null when `from` is negative.
 */
export class CopyBuffer {
  length = 0;
  private bytes = Buffer.allocUnsafeSlow(INITIAL_BYTES);
  private view = new DataView(this.bytes.buffer);

  clear(): void {
    this.length = 0;
  }

  /** `maxBytes` is the most that the row's fields can take. */
  startRow(fields: number, maxBytes: number): void {
    const needed = this.length + maxBytes + 4;
    if (needed > this.bytes.length) {
      const grown = Buffer.allocUnsafeSlow(needed * 2);
      this.bytes.copy(grown, 0, 0, this.length);
      this.bytes = grown;
      this.view = new DataView(grown.buffer);
    }
    this.view.setInt16(this.length, fields);
    this.length += 2;
  }

  smallint(value: number): void {
    this.view.setInt16(this.field(2), value);
  }

  integer(value: number | null): void {
    if (value === null) this.null();
    else this.view.setInt32(this.field(4), value);
  }

  bigint(value: number | null): void {
    if (value === null) this.null();
    else this.view.setBigInt64(this.field(8), BigInt(value));
  }

  timestamp(unixSeconds: number): void {
    const microseconds = (unixSeconds - POSTGRES_EPOCH) * 1e6;
    const high = Math.floor(microseconds / 2 ** 32);
    const at = this.field(8);
    this.view.setInt32(at, high);
    this.view.setUint32(at + 4, microseconds - high * 2 ** 32);
  }

  numeric(decimal: string | null): void {
    if (decimal === null) this.null();
    else this.numericFrom(DIGITS, 0, DIGITS.write(decimal, "latin1"), decimal.length - decimal.indexOf(".") - 1);
  }

  /** Digits, a point and digits, regrouped in fours around the point as PostgreSQL keeps them. */
  numericFrom(source: Buffer, from: number, to: number, scale: number): void {
    if (from < 0) {
      this.null();
      return;
    }
    const point = to - scale - 1;
    const wholeGroups = (point - from + 3) >> 2;
    const groups = wholeGroups + ((scale + 3) >> 2);
    const at = this.field(8 + groups * 2);
    this.view.setInt16(at, groups);
    this.view.setInt16(at + 2, wholeGroups - 1);
    // The sign, which is 0 for positive, and then the scale.
    this.view.setInt32(at + 4, scale);
    for (let group = 0; group < groups; group++) {
      const start = point + (group - wholeGroups) * 4 + (group < wholeGroups ? 0 : 1);
      let value = 0;
      for (let index = start; index < start + 4; index++) {
        value = value * 10 + (index >= from && index < to ? (source[index] as number) - ZERO : 0);
      }
      this.view.setInt16(at + 8 + group * 2, value);
    }
  }

  string(value: string | null, encoding: "utf8" | "hex"): void {
    if (value === null) this.null();
    else this.field(this.bytes.write(value, this.length + 4, encoding));
  }

  bytesFrom(source: Buffer, from: number, to: number): void {
    if (from < 0) {
      this.null();
      return;
    }
    const { bytes } = this;
    for (let at = this.field(to - from), index = from; index < to; index++) bytes[at++] = source[index] as number;
  }

  /** Lower-case hex digits. */
  hexFrom(source: Buffer, from: number, to: number): void {
    if (from < 0) {
      this.null();
      return;
    }
    const { bytes } = this;
    for (let at = this.field((to - from) >> 1), index = from; index < to; index += 2) {
      bytes[at++] = (nibble(source[index] as number) << 4) | nibble(source[index + 1] as number);
    }
  }

  copy(): Buffer {
    return Buffer.from(this.bytes.buffer.slice(0, this.length));
  }

  private null(): void {
    this.view.setInt32(this.length, -1);
    this.length += 4;
  }

  /** Writes a field's size, and returns where its value goes. */
  private field(size: number): number {
    const at = this.length + 4;
    this.view.setInt32(this.length, size);
    this.length = at + size;
    return at;
  }
}

function nibble(digit: number): number {
  return (digit & 15) + 9 * (digit >> 6);
}

export function readTimestamp(view: DataView, value: number): number {
  return Math.round((view.getInt32(value) * 2 ** 32 + view.getUint32(value + 4)) / 1e6) + POSTGRES_EPOCH;
}
