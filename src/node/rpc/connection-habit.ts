const DROPS_THAT_MAKE_A_HABIT = 3;
const DROP_MEMORY_MS = 60_000;
const HABIT_MEMORY_MS = 600_000;

/** Whether a server's connections can be used again. blurtd closes each one unannounced; a gateway, only the odd idle one. */
export class ConnectionHabit {
  private drops = 0;
  private droppedAt = Number.NEGATIVE_INFINITY;

  get closes(): boolean {
    return this.drops >= DROPS_THAT_MAKE_A_HABIT && performance.now() - this.droppedAt < HABIT_MEMORY_MS;
  }

  /** A request sent at this time met a dead connection, though the server was up. */
  noteDrop(sentAt: number): void {
    // Requests that were in flight together count as one: a gateway's reload drops them all.
    if (sentAt < this.droppedAt) return;
    const now = performance.now();
    this.drops = now - this.droppedAt < DROP_MEMORY_MS ? this.drops + 1 : 1;
    this.droppedAt = now;
  }
}
