import type { BatchOrder, BatchReport } from "../batch.ts";

const LONGEST_WAIT_MS = 120_000;

export function extendDeadline(order: BatchOrder, timeouts: number): BatchOrder {
  const longest = Math.max(LONGEST_WAIT_MS, 4 * order.timeoutMs);
  return { ...order, timeoutMs: Math.min(order.timeoutMs * 2 ** timeouts, longest) };
}

export function canWaitLonger(order: BatchOrder): boolean {
  return order.timeoutMs < LONGEST_WAIT_MS;
}

/** Doubles the deadline after each timeout, until the reader is past the blocks that ran into it. */
export class GrowingDeadline {
  private timeouts = 0;
  private slowThrough = 0;

  extend(order: BatchOrder): BatchOrder {
    if (order.range.first > this.slowThrough) this.timeouts = 0;
    return extendDeadline(order, this.timeouts);
  }

  learn(order: BatchOrder, report: BatchReport): void {
    if (report.fault?.kind !== "timeout") return;
    this.timeouts++;
    this.slowThrough = order.range.last;
  }
}
