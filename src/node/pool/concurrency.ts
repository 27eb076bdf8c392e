import type { BatchReport } from "../batch.ts";
import type { FaultKind } from "../rpc/fault.ts";

const OVERLOAD: readonly FaultKind[] = ["throttled", "timeout", "down"];
const PROBE_SLOWDOWN = 50;

/** How many requests one node takes at once. It climbs with each good reply, and near a known limit only slowly. */
export class Concurrency {
  private level = 1;
  private overloadedAt = Number.POSITIVE_INFINITY;

  constructor(private readonly max: number) {}

  get current(): number {
    return Math.floor(this.level);
  }

  /** `sent` is how things stood at the request: the level, and the requests in flight with it. */
  learn({ fault }: BatchReport, sent: { level: number; inFlight: number }): void {
    if (!fault) {
      const step = this.current + 1 < this.overloadedAt ? 1 : 1 / (PROBE_SLOWDOWN * this.level);
      // A level that was not used has not been shown to work.
      if (sent.inFlight >= this.current) this.level = Math.min(this.level + step, this.max);
    } else if (OVERLOAD.includes(fault.kind)) {
      // A dead link says nothing about load, so only a node's own refusal is remembered.
      if (fault.kind === "throttled") this.overloadedAt = Math.min(sent.level, this.current + 1);
      this.level = Math.max(1, Math.min(this.current, fault.kind === "throttled" ? sent.level - 1 : sent.level / 2));
    } else if (fault.kind === "unavailable" || fault.kind === "filtering") {
      this.level = Math.max(1, this.level / 2);
    }
  }
}
