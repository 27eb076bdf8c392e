/** Writes safe integers and text in few bytes: seven bits to a byte, with the top bit set on all but the last. */
export class VarintWriter {
  private buffer = Buffer.allocUnsafe(256);
  private length = 0;

  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  unsigned(value: number): void {
    this.reserve(8);
    let rest = value;
    for (; rest > 127; rest = Math.floor(rest / 128)) this.buffer[this.length++] = (rest % 128) + 128;
    this.buffer[this.length++] = rest;
  }

  signed(value: number): void {
    this.unsigned(value < 0 ? -2 * value - 1 : 2 * value);
  }

  text(value: string): void {
    const size = Buffer.byteLength(value);
    this.unsigned(size);
    this.reserve(size);
    this.length += this.buffer.write(value, this.length);
  }

  private reserve(size: number): void {
    if (this.length + size > this.buffer.length) this.buffer = Buffer.concat([this.bytes], 2 * (this.length + size));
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

  text(): string {
    const size = this.unsigned();
    this.at += size;
    return this.buffer.toString("utf8", this.at - size, this.at);
  }
}
