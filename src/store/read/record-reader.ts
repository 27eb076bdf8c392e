const [ZERO, NINE] = [0x30, 0x39];

/** Reads what PostgreSQL's `record_send` wrote, which spares the server all printing and the driver all but one value. */
export class RecordReader {
  /** Where the value of the field that was opened last goes on, and where it ends. */
  at = 0;
  end = 0;

  /** The same bytes. A slice of it costs far less than a call to the decoder. */
  private readonly latin1: string;

  constructor(readonly bytes: Buffer) {
    this.latin1 = bytes.toString("latin1");
  }

  get done(): boolean {
    return this.end >= this.bytes.length;
  }

  /** Steps over the number of fields. */
  openRecord(): void {
    this.end += 4;
  }

  /** A field is its type, its length and its value. False for null. */
  openField(): boolean {
    const length = this.int32At(this.end + 4);
    this.at = this.end + 8;
    this.end = this.at + Math.max(length, 0);
    return length >= 0;
  }

  int32(): number {
    this.at += 4;
    return this.int32At(this.at - 4);
  }

  /** The rest of a field that is ASCII, less so many bytes at its end. */
  ascii(less = 0): string {
    return this.latin1.slice(this.at, this.end - less);
  }

  text(): string {
    const { bytes, end } = this;
    for (let at = this.at; at < end; at++)
      if ((bytes[at] as number) > 0x7f) return bytes.toString("utf8", this.at, end);
    return this.ascii();
  }

  hex(size: number): string {
    this.at += size;
    return this.bytes.toString("hex", this.at - size, this.at);
  }

  take(byte: number): boolean {
    if (this.at === this.end || this.bytes[this.at] !== byte) return false;
    this.at++;
    return true;
  }

  decimalDigits(): number {
    let value = 0;
    for (; this.at < this.end; this.at++) {
      const byte = this.bytes[this.at] as number;
      if (byte < ZERO || byte > NINE) break;
      value = value * 10 + byte - ZERO;
    }
    return value;
  }

  private int32At(at: number): number {
    const { bytes } = this;
    return (
      ((bytes[at] as number) << 24) |
      ((bytes[at + 1] as number) << 16) |
      ((bytes[at + 2] as number) << 8) |
      (bytes[at + 3] as number)
    );
  }
}
