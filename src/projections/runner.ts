import { FatalError, PassingError } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";
import { pause, unlessAborted, Wakeup } from "../runtime/waiting.ts";
import { type DatabaseAddress, type Queryable, unlessFailure } from "../store/connection.ts";
import { classify } from "../store/faults.ts";
import { type Progress, readProgress, setVersion } from "../store/projections.ts";
import { DatabaseRetry } from "../store/retry.ts";
import { Session } from "../store/session.ts";
import type { Projection, Wait } from "./projection.ts";
import { Thread } from "./thread.ts";

const LOG_EVERY_MS = 10_000;

/** Keeps one projection up with a migrated database. Its thread exists only while there is work, idle work included. */
export class Runner {
  /** Called before the first step and after each one. */
  onProgress: ((progress: Progress) => void) | undefined;
  readonly session: Session;
  private readonly retry: DatabaseRetry;
  private readonly wakeup = new Wakeup();
  private woken = false;

  constructor(
    private readonly address: DatabaseAddress,
    timeoutMs: number,
    readonly log: Logger,
    private readonly signal: AbortSignal,
  ) {
    this.session = new Session(address, timeoutMs);
    this.retry = new DatabaseRetry(log, signal);
  }

  query<T>(work: (sql: Queryable, extendDeadline: () => void) => Promise<T>): Promise<T> {
    return this.retry.run(() => this.session.run(work));
  }

  /** Does all that can be done now, and the idle work once. Returns why the projection stopped short, if it did. */
  async once(projection: Projection): Promise<Wait | undefined> {
    await this.query((sql) => setVersion(sql, projection.name, projection.version));
    await using thread = new Thread(projection, this.address, this.session.timeoutMs);
    return await this.work(thread, projection.idleEveryMs !== undefined);
  }

  /** Has `follow` look for work now, and not at its next poll. */
  wake(): void {
    this.woken = true;
    this.wakeup.wake();
  }

  /** Goes on until the signal aborts. After `enough` it ends too, but not in the middle of its work. */
  async follow(projection: Projection, pollIntervalMs: number, enough?: AbortSignal): Promise<void> {
    const { name, version, idleEveryMs = Number.POSITIVE_INFINITY } = projection;
    await this.query((sql) => setVersion(sql, name, version));
    let [idledAt, waiting] = [Date.now(), undefined as Wait | undefined];
    await using thread = new Thread(projection, this.address, this.session.timeoutMs);
    const ended = enough ? AbortSignal.any([this.signal, enough]) : this.signal;
    while (!ended.aborted) {
      this.woken = false;
      // The tail reports a database that is down.
      const polled = this.session
        .run((sql) => readProgress(sql, name))
        .catch((error) => {
          if (!(classify(error) instanceof PassingError)) throw classify(error);
        });
      const progress = await unlessAborted(polled, this.signal);
      const idleIsDue = Date.now() - idledAt >= idleEveryMs;
      if (progress && (idleIsDue || hasWork(projection, progress))) {
        const wait = await this.work(thread, idleIsDue);
        if (projection.idleEveryMs === undefined) await thread[Symbol.asyncDispose]();
        if (idleIsDue) idledAt = Date.now();
        if (wait && wait.reason !== waiting?.reason) this.log.warn(`the ${name} is waiting: ${wait.reason}`);
        waiting = wait;
      }
      if (waiting) await pause(waiting.ms, ended);
      else if (!this.woken) await this.wakeup.wait(pollIntervalMs, ended);
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.session.close();
  }

  private async work(thread: Thread, thenIdle: boolean): Promise<Wait | undefined> {
    const { projection } = thread;
    const { name, version } = projection;
    let [idleIsDue, loggedAt, stepped, wait] = [thenIdle, Date.now(), false, undefined as Wait | undefined];
    const step = async (): Promise<boolean> => {
      const progress = await this.session.run((sql) => readProgress(sql, name));
      if (progress.version !== version) throw new FatalError(`another release has taken over the ${name}`);
      this.onProgress?.(progress);
      const busy = !wait && hasWork(projection, progress);
      if (stepped && !wait && (busy ? Date.now() - loggedAt >= LOG_EVERY_MS : !thread.keepsUp)) {
        this.log.info({ height: progress.height }, projection.messages[busy ? "busy" : "done"]);
        [loggedAt, thread.keepsUp] = [Date.now(), !busy];
      }
      if (!busy && !idleIsDue) return false;
      const result = unlessFailure(await unlessAborted(thread.step(progress, !busy), this.signal));
      for (const warning of result.notes) this.log.warn(warning);
      wait ??= result.wait;
      idleIsDue &&= busy;
      stepped = busy;
      return true;
    };
    while (await this.retry.run(step));
    return wait;
  }
}

function hasWork({ leastBlocks }: Projection, { rewindTo, available, height }: Progress): boolean {
  return rewindTo !== null || available >= height + leastBlocks;
}
