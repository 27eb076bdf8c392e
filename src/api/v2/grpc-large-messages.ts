import { Wakeup } from "../../runtime/waiting.ts";
import { type Replies, send } from "./grpc-methods.ts";

const LARGE_BYTES = 64 * 1024;
const MAX_HELD_BYTES = 16 * 2 ** 20;
const BYTES_PER_DEADLINE = 2 ** 20;

export const isLarge = ({ length }: Uint8Array): boolean => length > LARGE_BYTES;

/** grpc-js copies a message for each stream and holds it until it is read, so streams take turns with large ones. */
export class LargeMessages {
  private readonly line = new Set<Replies>();
  private readonly moved = new Wakeup();
  private heldBytes = 0;

  constructor(private readonly deadlineMs: number) {}

  /** `extend` gives the reader a new deadline. It gets them while it waits here, and then one for each megabyte. */
  async send(replies: Replies, message: Uint8Array, extend: () => void): Promise<void> {
    let extendUntil = Number.POSITIVE_INFINITY;
    const extending = setInterval(() => performance.now() < extendUntil && extend(), this.deadlineMs / 4);
    await this.takeRoom(replies, message.length);
    extend();
    extendUntil = performance.now() + this.deadlineMs * Math.floor(message.length / BYTES_PER_DEADLINE);
    await send(replies, message);
    clearInterval(extending);
    this.heldBytes -= message.length;
    this.moved.wake();
  }

  private async takeRoom(replies: Replies, bytes: number): Promise<void> {
    const isFirst = (): boolean => this.line.values().next().value === replies;
    const fits = (): boolean => this.heldBytes === 0 || this.heldBytes + bytes <= MAX_HELD_BYTES;
    this.line.add(replies);
    while (!replies.destroyed && !(isFirst() && fits())) await this.moved.wait(this.deadlineMs);
    this.line.delete(replies);
    this.heldBytes += bytes;
    this.moved.wake();
  }
}
