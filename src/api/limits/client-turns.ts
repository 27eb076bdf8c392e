const LONGEST_TURN_MS = 100;

/**
 * Starts each client's requests one after another, so that a burst takes neither every database connection nor a long
 * stretch of the thread. A slow request holds up the next only briefly, so a client always gets its full rate.
 */
export class ClientTurns {
  private readonly waiting = new Map<string, (() => void)[]>();
  private readonly turnMs: number;

  constructor(requestsPerSecond: number) {
    this.turnMs = Math.min(LONGEST_TURN_MS, 1000 / requestsPerSecond);
  }

  async take<T>(client: string, work: () => Promise<T>): Promise<T> {
    const line = this.waiting.get(client);
    if (line) await new Promise<void>((resolve) => line.push(resolve));
    else this.waiting.set(client, []);
    let ended = false;
    const end = (): void => {
      clearTimeout(overdue);
      if (!ended) this.startNext(client);
      ended = true;
    };
    const overdue = setTimeout(end, this.turnMs);
    try {
      return await work();
    } finally {
      end();
    }
  }

  private startNext(client: string): void {
    const next = this.waiting.get(client)?.shift();
    // By then the reply before it has been sent and charged, and other clients have been heard.
    if (next) setImmediate(next);
    else this.waiting.delete(client);
  }
}
