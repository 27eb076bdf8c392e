/**
 * Gives back a buffer's memory now, and leaves the buffer empty. It must have its ArrayBuffer to itself.
 * A load goes through gigabytes, and memory that is used again at once is still in the processor's cache.
 */
export function free(bytes: ArrayBufferView): void {
  (bytes.buffer as ArrayBuffer).transfer(0);
}

/** Left to itself, the collector lets the garbage of bulk work pile up until the peak of memory has doubled. */
export class Garbage {
  private weight = 0;

  constructor(private readonly most: number) {}

  add(weight: number): void {
    this.weight += weight;
  }

  collectIfDue(): void {
    if (this.weight < this.most) return;
    this.weight = 0;
    Bun.gc(true);
  }
}
