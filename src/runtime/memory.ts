/**
 * Gives back a buffer's memory now, and leaves the buffer empty. It must have its ArrayBuffer to itself.
 * A load goes through gigabytes, and memory that is used again at once is still in the processor's cache.
 */
export function free(bytes: ArrayBufferView): void {
  (bytes.buffer as ArrayBuffer).transfer(0);
}
