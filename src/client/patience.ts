import type { Call } from "./rpc.ts";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 1000;

/** Ends early when the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}

/** Waits out the API's or a gateway's rate limit, for so long at most. */
export function patient(call: Call, patienceMs: number): Call {
  return async <Result>(method: string, params: unknown): Promise<Result> => {
    const deadline = Date.now() + patienceMs;
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
      try {
        return await call<Result>(method, params);
      } catch (error) {
        if (!/rate limit|HTTP 429/.test((error as Error).message) || Date.now() + waitMs > deadline) throw error;
        await pause(waitMs);
      }
    }
  };
}
