const MOST_QUEUED = 16;
/** The database counts as answering for so long after its last answer. */
const ANSWERING_MS = 10;
/** After a statement as slow as this, such as one that waited for the disk, none is queued for a while. */
const [SLOW_MS, REST_MS] = [30, 250];

/**
 * Decides which quick statements are queued on one connection: those that overlap while the database answers promptly.
 * That takes PostgreSQL half the CPU of spreading them over many, each of which must be woken and finds its caches cold.
 */
export class ExpressLane {
  private running = 0;
  private queued = 0;
  private answeredAt = Number.NEGATIVE_INFINITY;
  private overlappedAt = Number.NEGATIVE_INFINITY;
  private restsUntil = 0;

  /** `statements` is about how many each piece of work has, which is given so many times as long. */
  constructor(
    private readonly now: () => number = () => performance.now(),
    private readonly statements = 1,
  ) {}

  async run<T>(work: (inLane: boolean) => Promise<T>): Promise<T> {
    const startedAt = this.now();
    const isPrompt = startedAt - this.answeredAt < ANSWERING_MS * this.statements && startedAt >= this.restsUntil;
    // Under load, a group's answers leave together, and for a moment nothing runs.
    if (this.running > 0) this.overlappedAt = startedAt;
    const isBusy = startedAt - this.overlappedAt < ANSWERING_MS * this.statements;
    const inLane = isPrompt && isBusy && this.queued < MOST_QUEUED;
    this.running++;
    if (inLane) this.queued++;
    try {
      const result = await work(inLane);
      this.answeredAt = this.now();
      return result;
    } finally {
      this.running--;
      if (inLane) this.queued--;
      const endedAt = this.now();
      if (endedAt - startedAt > SLOW_MS * this.statements) this.restsUntil = endedAt + REST_MS;
    }
  }
}
