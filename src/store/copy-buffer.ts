const SIGNATURE = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
const POSTGRES_EPOCH = Date.UTC(2000, 0, 1) / 1000;
const ZERO = "0".charCodeAt(0);

/** Builds the stream of a binary COPY. Binary needs no escaping, and spares the server all parsing. */
export class CopyBuffer {
  private bytes: Buffer;
  private view: DataView;
  private length = SIGNATURE.length;

  constructor(expectedBytes: number) {
    this.bytes = Buffer.allocUnsafeSlow(expectedBytes + SIGNATURE.length + 2);
    this.view = new DataView(this.bytes.buffer);
    SIGNATURE.copy(this.bytes);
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

  /** Digits, a point and digits, regrouped in fours around the point as PostgreSQL keeps them. */
  numeric(decimal: string | null): void {
    if (decimal === null) {
      this.null();
      return;
    }
    const point = decimal.indexOf(".");
    const scale = decimal.length - point - 1;
    const wholeGroups = Math.ceil(point / 4);
    const groups = wholeGroups + Math.ceil(scale / 4);
    const at = this.field(8 + groups * 2);
    this.view.setInt16(at, groups);
    this.view.setInt16(at + 2, wholeGroups - 1);
    // The sign, which is 0 for positive, and then the scale.
    this.view.setInt32(at + 4, scale);
    for (let group = 0; group < groups; group++) {
      const start = point + (group - wholeGroups) * 4 + (group < wholeGroups ? 0 : 1);
      let value = 0;
      for (let index = start; index < start + 4; index++) {
        value = value * 10 + (index >= 0 && index < decimal.length ? decimal.charCodeAt(index) - ZERO : 0);
      }
      this.view.setInt16(at + 8 + group * 2, value);
    }
  }

  string(value: string | null, encoding: "utf8" | "hex"): void {
    if (value === null) this.null();
    else this.field(this.bytes.write(value, this.length + 4, encoding));
  }

  finish(): Buffer {
    this.view.setInt16(this.length, -1);
    return this.bytes.subarray(0, this.length + 2);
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
