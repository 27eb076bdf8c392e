import { PassingError } from "../runtime/errors.ts";
import { unlessAborted } from "../runtime/waiting.ts";
import { type DatabaseAddress, hasSqlState, openPool, type Pool, type Queryable } from "./connection.ts";

const APPLICATION_NAME = "wallet-writer";
export const LOCK_NOT_AVAILABLE = "55P03";
const STALLED_SECONDS = 5;

/** `extendDeadline` starts the time allowed afresh, for work that is long and known to be going on. */
type Work<T> = (sql: Queryable, extendDeadline: () => void) => Promise<T>;

/**
 * A writer's own connection, for one piece of work at a time. After any failure the connection is thrown away:
 * that rolls back whatever was open, and is the only sure way out of a broken COPY or a silent socket.
 */
export class Session {
  private pool: Pool;
  private queue: Promise<unknown> = Promise.resolve();

  /** A `timeoutMs` of 0 sets no deadline. */
  constructor(
    private readonly address: DatabaseAddress,
    readonly timeoutMs: number,
  ) {
    this.pool = this.open();
  }

  run<T>(work: Work<T>): Promise<T> {
    const result = this.queue.then(() => this.runPastStalledWriters(work));
    this.queue = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    await this.pool.end({ timeout: 0 });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private async runPastStalledWriters<T>(work: Work<T>): Promise<T> {
    try {
      return await this.attempt(work);
    } catch (error) {
      if (hasSqlState(error, LOCK_NOT_AVAILABLE)) await this.attempt(endStalledWriters).catch(() => {});
      throw error;
    }
  }

  private async attempt<T>(work: Work<T>): Promise<T> {
    const deadline = new AbortController();
    const expire = (): void =>
      deadline.abort(
        new PassingError(`the database is unreachable: no answer within ${this.timeoutMs} ms`, "no-answer"),
      );
    const timer = this.timeoutMs > 0 ? setTimeout(expire, this.timeoutMs) : undefined;
    try {
      // Reserved, so that a lost connection fails the work instead of carrying it on outside its transaction.
      const sql = await unlessAborted(this.pool.reserve(), deadline.signal);
      const result = await unlessAborted(
        work(sql, () => timer?.refresh()),
        deadline.signal,
      );
      sql.release();
      return result;
    } catch (error) {
      void this.pool.end({ timeout: 0 });
      this.pool = this.open();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  private open(): Pool {
    const session = {
      application_name: APPLICATION_NAME,
      // Before the deadline, or a stalled writer would never be found out.
      lock_timeout: Math.ceil(Math.min(3000, this.timeoutMs / 2 || 3000)),
      // Account ids are cached once committed, so a crash must not take a commit back.
      synchronous_commit: "on",
      idle_in_transaction_session_timeout: 15_000,
      // Writers read coverage after waiting for a lock, and must see what was committed meanwhile.
      default_transaction_isolation: "read committed",
    };
    return openPool(this.address, { max: 1, session });
  }
}

// No server timeout ends a writer that froze in the middle of a COPY, so whoever it blocks does.
async function endStalledWriters(sql: Queryable): Promise<void> {
  await sql`
    select pg_terminate_backend(pid) from pg_stat_activity
    where datname = current_database() and usename = current_user and application_name = ${APPLICATION_NAME}
      and xact_start is not null and wait_event_type = 'Client'
      and state_change < now() - ${STALLED_SECONDS} * interval '1 second'`;
}
