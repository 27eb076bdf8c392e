import { RequestError } from "../../contract/errors.ts";
import type { Abortable } from "../../runtime/waiting.ts";

const TICK_MS = 10;

/** Work under a deadline. Its signal is made on demand: a quick answer never asks, and it would be much of its cost. */
export class Watched implements Abortable {
  private controller: AbortController | undefined;
  private error: RequestError | undefined;

  constructor(
    readonly source: Abortable,
    readonly endsAt: number,
    private readonly reject: (error: RequestError) => void,
  ) {}

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.error) this.controller.abort(this.error);
    return this.controller.signal;
  }

  throwIfEnded(): void {
    if (this.error) throw this.error;
  }

  end(error: RequestError): void {
    this.error = error;
    this.reject(error);
    this.controller?.abort(error);
  }
}

/** Ends work that is overdue or no longer wanted. A timer and a listener for each would cost more than a quick answer. */
export class Deadlines {
  private readonly watched = new Set<Watched>();
  private timer: Timer | undefined;

  constructor(private readonly deadlineMs: number) {}

  within<T>(source: Abortable, work: (watched: Watched) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const watched = new Watched(source, performance.now() + this.deadlineMs, reject);
      work(watched).then(
        (result) => this.watched.delete(watched) && resolve(result),
        (error) => this.watched.delete(watched) && reject(error),
      );
      this.watched.add(watched);
      this.timer ??= setTimeout(() => this.tick(), TICK_MS);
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
