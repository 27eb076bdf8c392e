import { RequestError } from "../contract/errors.ts";
import { formatTime, MAX_LAG_SECONDS, type Period } from "../events/time.ts";
import type { Window } from "../store/read/window.ts";

/** Wallets match on the message, so what to do about it is kept apart. */
export class IncompleteError extends RequestError {
  constructor(readonly advice: string) {
    super("incomplete", "history incomplete");
  }

  /** For a person. */
  explained(): RequestError {
    return new RequestError(this.reason, `${this.message}: ${this.advice}`);
  }
}

/** Whether a period with this end, which passes now, could be refused later on the same blocks. */
export function dependsOnClock(to: number, { lastTime }: Window): boolean {
  return Number.isFinite(to) && to > lastTime;
}

/** Keeps a part of the history from passing for all of it, unless the operator serves a part on purpose. */
export class Completeness {
  constructor(readonly allowPartial: boolean) {}

  /** For an answer that needs every block since `from`, or since the chain began. */
  requireStart(window: Window, from = Number.NEGATIVE_INFINITY): void {
    if (window.first === 0) this.refuse("nothing is indexed yet; start the indexer, or run the backfill");
    if (window.first > 1 && from < window.firstTime) {
      this.refuse(`the index starts at ${formatTime(window.firstTime)}; run the backfill, or give a later "from"`);
    }
  }

  /** For an answer that needs every block until `to`, or until now if that is earlier. */
  requireEnd(lastTime: number, to: number): void {
    if (Math.min(to, Date.now() / 1000) - lastTime > MAX_LAG_SECONDS) this.refuseEnd(lastTime);
  }

  /** Nobody checks a file for lag, so it gets no slack for a time in the past, and needs a recent end without one. */
  requireEndOfFile(lastTime: number, to: number): void {
    if (to > lastTime && to <= Date.now() / 1000) this.refuseEnd(lastTime);
    this.requireEnd(lastTime, to);
  }

  /** A caller who names no end is given the lag, and judges it. */
  requireNamedEnd(window: Window, { to }: Period): void {
    if (Number.isFinite(to)) this.requireEnd(window.lastTime, to);
  }

  /** Before saying that something does not exist: it may be in blocks that the window is known to lack. */
  requireWhole(window: Window): void {
    this.requireStart(window);
    if (window.storedAbove) this.refuse(`blocks after ${window.last} are missing; run the backfill`);
  }

  /** Passes a block that is served, and one that the chain may not have reached. */
  requireBlock(window: Window, block: number): void {
    if (block >= 1 && (block < window.first || (block > window.last && (window.storedAbove || window.last === 0))))
      this.refuse(`block ${block} is not served; run the backfill`);
  }

  private refuseEnd(lastTime: number): void {
    this.refuse(
      `the index ends at ${formatTime(lastTime)}; let the indexer catch up, or give a "to" no later than that`,
    );
  }

  private refuse(advice: string): void {
    if (!this.allowPartial) throw new IncompleteError(advice);
  }
}
