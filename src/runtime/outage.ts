import type { Logger } from "./log.ts";

const REMINDER_MS = 60_000;

/** Logs a lasting fault once a minute instead of at every retry, and says when it is over. */
export class OutageLog {
  private readonly loggedAt = new Map<string, number>();
  private announced = false;
  /** A fault that came back within the minute. Then the next recovery must last before it is announced. */
  private relapsedAt = 0;

  constructor(
    private readonly log: Logger,
    private readonly recovery: string,
  ) {}

  /** `kind` groups messages that differ only in their details. It must come from a small set. */
  fail(kind: string, message: string, level: "warn" | "error" = "warn"): void {
    const loggedLately = Date.now() - (this.loggedAt.get(kind) ?? 0) < REMINDER_MS;
    if (loggedLately && (!this.announced || this.relapsedAt > 0)) this.relapsedAt = Date.now();
    if (loggedLately && this.announced) return;
    this.loggedAt.set(kind, Date.now());
    this.announced = true;
    this.log[level](message);
  }

  recover(): void {
    if (!this.announced || Date.now() - this.relapsedAt < REMINDER_MS) return;
    this.log.info(this.recovery);
    this.announced = false;
    this.relapsedAt = 0;
  }
}
