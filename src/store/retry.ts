import { PassingError } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";
import { OutageLog } from "../runtime/outage.ts";
import { backoffMs, pause } from "../runtime/waiting.ts";
import { classify } from "./faults.ts";

/** Outlasts passing faults of the database: it waits and tries again, and logs an outage once, not at every try. */
export class DatabaseRetry {
  /** What is wrong now, if anything. */
  problem: string | undefined;
  private readonly outage: OutageLog;

  constructor(
    log: Logger,
    private readonly signal: AbortSignal,
  ) {
    this.outage = new OutageLog(log, "the database is working again");
  }

  /** Throws a FatalError, a bug as it is, or the signal's reason. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    for (let faults = 1; ; faults++) {
      try {
        const result = await work();
        this.problem = undefined;
        this.outage.recover();
        return result;
      } catch (error) {
        const fault = classify(error);
        if (!(fault instanceof PassingError)) throw fault;
        this.signal.throwIfAborted();
        this.problem = fault.message;
        this.outage.fail(fault.code, `${this.problem}; retrying`, "error");
        await pause(backoffMs(faults, 2000), this.signal);
        this.signal.throwIfAborted();
      }
    }
  }
}
