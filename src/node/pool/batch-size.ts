import type { BatchReport } from "../batch.ts";

// Larger replies are no faster, and each one in flight is held in memory twice.
const TARGET_REPLY_BYTES = 4 * 1024 * 1024;
const REFUSAL_MEMORY_MS = 600_000;
const FAILED_PAIRS_THAT_MEAN_REFUSAL = 4;

/** How many calls one node takes in a request, learned from how it answers. */
export class BatchSize {
  private size: number;
  private refusal = { above: Number.POSITIVE_INFINITY, until: 0 };
  private failedPairs = 0;

  constructor(private readonly max: number) {
    this.size = max;
  }

  get current(): number {
    return Date.now() < this.refusal.until ? Math.min(this.size, this.refusal.above) : this.size;
  }

  learn({ asked, delivered, bytes, fault }: BatchReport): void {
    if (!fault) {
      if (asked > 1) this.failedPairs = 0;
      const fitting = Math.ceil((TARGET_REPLY_BYTES * delivered) / bytes);
      this.size = Math.min(this.size * 2, fitting, this.max);
    } else if (fault.kind === "batch-refused") {
      this.refuse(asked);
    } else if (fault.kind === "timeout" || fault.kind === "too-large") {
      this.size = Math.ceil(asked / 4);
    } else if (fault.kind === "bad-reply" || fault.kind === "unsupported" || fault.kind === "down") {
      this.size = Math.ceil(Math.min(this.size, asked) / 2);
      // Some gateways refuse every batch with an error that does not say so.
      if (asked === 2 && delivered === 0 && ++this.failedPairs >= FAILED_PAIRS_THAT_MEAN_REFUSAL) this.refuse(2);
    }
  }

  private refuse(asked: number): void {
    const remembered = Date.now() < this.refusal.until ? this.refusal.above : asked;
    this.refusal = { above: Math.min(remembered, Math.ceil(asked / 2)), until: Date.now() + REFUSAL_MEMORY_MS };
  }
}
