import { FatalError } from "../errors.ts";
import type { Logger } from "../log.ts";
import { OutageLog } from "../outage.ts";
import { backoffMs, pause } from "../waiting.ts";
import { describeDatabaseError, kindOfDatabaseError } from "./connection.ts";

/** Outlasts database faults: it waits and tries again, and logs an outage once, not at every try. */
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

  /** Throws only a FatalError, or the signal's reason. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    for (let faults = 1; ; faults++) {
      try {
        const result = await work();
        this.problem = undefined;
        this.outage.recover();
        return result;
      } catch (error) {
        if (error instanceof FatalError) throw error;
        this.signal.throwIfAborted();
        this.problem = describeDatabaseError(error);
        this.outage.fail(kindOfDatabaseError(error), `${this.problem}; retrying`, "error");
        await pause(backoffMs(faults, 2000), this.signal);
        this.signal.throwIfAborted();
      }
    }
  }
}
