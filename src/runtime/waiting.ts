import { once } from "node:events";
import { setTimeout } from "node:timers/promises";

/** Sleeps, and wakes early without an error when the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {});
}

/** The wait after so many faults in a row: it doubles up to a cap, with jitter so that processes spread out. */
export function backoffMs(faults: number, capMs = 5000): number {
  return Math.min(100 * 2 ** (faults - 1), capMs) * (0.75 + Math.random() / 4);
}

/** The work's result, or the signal's reason as soon as it aborts. The work itself is not stopped. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}

/** Lets loops sleep until something that they share has changed. */
export class Wakeup {
  private readonly sleepers = new Set<() => void>();

  wait(longestMs: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(wake);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = globalThis.setTimeout(wake, longestMs);
      this.sleepers.add(wake);
      signal?.addEventListener("abort", wake);
      if (signal?.aborted) wake();
    });
  }

  wake(): void {
    for (const wake of this.sleepers) wake();
  }
}

/** A request, or whatever else has a signal that aborts when nobody waits for it any more. It may be made on demand. */
export interface Abortable {
  readonly signal: AbortSignal;
}
