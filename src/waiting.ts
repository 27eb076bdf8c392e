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
