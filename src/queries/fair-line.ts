/** Runs one piece of work at a time, going round the clients that wait, so that none waits for all of another's. */
export class FairLine {
  /** In the order of their turns. The first is being served. */
  private readonly waiting = new Map<string, (() => void)[]>();

  async take<T>(client: string, work: () => Promise<T>): Promise<T> {
    const isFree = this.waiting.size === 0;
    const own = this.waiting.getOrInsert(client, []);
    if (!isFree) await new Promise<void>((resolve) => own.push(resolve));
    try {
      return await work();
    } finally {
      this.waiting.delete(client);
      if (own.length > 0) this.waiting.set(client, own);
      this.waiting.values().next().value?.shift()?.();
    }
  }
}
