const FIRST_BYTES = 1024;

/** Writes integers and text in few bytes: seven bits to a byte, with the top bit set on all but the last. */
export class VarintWriter {
  private buffer: Buffer;
  private length: number;
  private capacity: number;

  /** Goes on after these bytes, which it leaves as they are. */
  constructor(start?: Buffer) {
    this.buffer = start ?? Buffer.allocUnsafe(FIRST_BYTES);
    this.capacity = this.buffer.length;
    this.length = start?.length ?? 0;
  }

  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  unsigned(value: number): void {
    this.reserve(8);
    let rest = value;
    for (; rest > 0x7fffffff; rest = Math.floor(rest / 128)) this.buffer[this.length++] = (rest % 128) + 128;
    for (; rest > 127; rest >>= 7) this.buffer[this.length++] = (rest & 127) + 128;
    this.buffer[this.length++] = rest;
  }

  signed(value: number): void {
    this.unsigned(value < 0 ? -2 * value - 1 : 2 * value);
  }

  /** As `signed`, at any size. */
  big(value: bigint): void {
    const small = Number(value);
    if (Math.abs(small) < 2 ** 51) {
      this.signed(small);
      return;
    }
    let rest = value < 0n ? -2n * value - 1n : 2n * value;
    for (; rest > 127n; rest >>= 7n) {
      this.reserve(1);
      this.buffer[this.length++] = Number(rest & 127n) + 128;
    }
    this.unsigned(Number(rest));
  }

  difference(value: bigint, earlier: bigint): void {
    if (value === earlier) this.unsigned(0);
    else this.big(value - earlier);
  }

  hex(digits: string, size: number): void {
    this.reserve(size);
    const written = this.buffer.write(digits, this.length, size, "hex");
    if (written !== size) throw new Error(`${digits} is not ${size} bytes in hex`);
    this.length += size;
  }

  append(bytes: Buffer): void {
    this.reserve(bytes.length);
    this.length += bytes.copy(this.buffer, this.length);
  }

  text(value: string): void {
    const size = Buffer.byteLength(value);
    this.unsigned(size);
    this.reserve(size);
    this.length += this.buffer.write(value, this.length);
  }

  private reserve(size: number): void {
    if (this.length + size <= this.capacity) return;
    const larger = Buffer.allocUnsafe(Math.max(2 * (this.length + size), FIRST_BYTES));
    larger.set(this.buffer);
    [this.buffer, this.capacity] = [larger, larger.length];
  }
}

export class VarintReader {
  private at = 0;

  constructor(private readonly buffer: Buffer) {}

  get done(): boolean {
    return this.at >= this.buffer.length;
  }

  unsigned(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.buffer[this.at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  signed(): number {
    const value = this.unsigned();
    return value % 2 === 1 ? -(value + 1) / 2 : value / 2;
  }

  big(): bigint {
    const start = this.at;
    const small = this.signed();
    if (this.at - start <= 7) return BigInt(small);
    let value = 0n;
    for (let at = this.at - 1; at >= start; at--) value = (value << 7n) | BigInt((this.buffer[at] as number) & 127);
    return value & 1n ? -(value + 1n) / 2n : value / 2n;
  }

  hex(size: number): string {
    this.at += size;
    return this.buffer.toString("hex", this.at - size, this.at);
  }

  rest(): Buffer {
    return this.buffer.subarray(this.at);
  }

  text(): string {
    const size = this.unsigned();
    this.at += size;
    return this.buffer.toString("utf8", this.at - size, this.at);
  }
}
