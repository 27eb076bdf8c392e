import { RequestError } from "../../contract/errors.ts";

const TICK_MS = 10;

/** A request, or whatever else has a signal that aborts when its sender hangs up. */
export interface Abortable {
  readonly signal: AbortSignal;
}

interface Watched {
  source: Abortable;
  endsAt: number;
  end(error: RequestError): void;
}

/** Ends work that is overdue or no longer wanted. A timer and a listener for each would cost more than a quick answer. */
export class Deadlines {
  private readonly watched = new Set<Watched>();
  private timer: Timer | undefined;

  constructor(private readonly deadlineMs: number) {}

  within<T>(source: Abortable, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const ended = new AbortController();
      const end = (error: RequestError): void => {
        reject(error);
        ended.abort(error);
      };
      const watched = { source, endsAt: performance.now() + this.deadlineMs, end };
      const working = work(ended.signal);
      const forget = (): boolean => this.watched.delete(watched);
      this.watched.add(watched);
      this.timer ??= setTimeout(() => this.tick(), TICK_MS);
      working.then(forget, forget);
      working.then(resolve, reject);
    });
  }

  private tick(): void {
    const now = performance.now();
    for (const watched of this.watched) {
      if (watched.source.signal.aborted) watched.end(new RequestError("cancelled", "request cancelled"));
      else if (now >= watched.endsAt) watched.end(new RequestError("timeout", "request timed out"));
      else continue;
      this.watched.delete(watched);
    }
    this.timer = this.watched.size > 0 ? setTimeout(() => this.tick(), TICK_MS) : undefined;
  }
}
