import type { BatchOrder, BatchReport } from "../../node/batch.ts";
import { canWaitLonger } from "../../node/pool/deadline.ts";

/** Decides when the nodes have supplied nothing for long enough. Waits that were asked for do not count. */
export class StallTimer {
  private since = Date.now();
  private graceMs = 0;

  constructor(private readonly afterMs: number) {}

  get due(): boolean {
    return Date.now() - this.since > this.afterMs + this.graceMs;
  }

  /** For a time in which the nodes were not what the load waited for. */
  reset(): void {
    this.since = Date.now();
    this.graceMs = 0;
  }

  learn({ delivered, fault }: BatchReport, order: BatchOrder): void {
    if (delivered > 0) this.reset();
    if (fault?.kind === "timeout" && canWaitLonger(order)) {
      this.reset();
      this.graceMs = 2 * order.timeoutMs;
    }
    this.graceMs = Math.max(this.graceMs, fault?.retryAfterMs ?? 0);
  }
}
