const [ZERO, NINE] = [0x30, 0x39];

/** Reads what PostgreSQL's `record_send` wrote, which spares the server all printing and the driver all but one value. */
export class RecordReader {
  /** Where the value of the field that was opened last goes on, and where it ends. */
  at = 0;
  end = 0;

  constructor(readonly bytes: Buffer) {}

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

  /** The rest of the field, less so many bytes at its end. */
  text(less = 0): string {
    return this.bytes.toString("utf8", this.at, this.end - less);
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
