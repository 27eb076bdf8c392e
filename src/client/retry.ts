import { type FailureReason, failedAs } from "./errors.ts";

// blurtd closes each connection unannounced, so a request may go out on a dead one. A browser cannot ask for a new one.
const RECONNECT_WAITS_MS = [0, 5, 10, 25, 60];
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

/**
 * Only for reads, which may be sent again. A request whose connection dies is repeated within its deadline.
 * One that is refused for a reason in `waitOut` is repeated with a new deadline, for `timeoutMs` at most.
 */
export async function retry<Answer>(
  send: (deadline: AbortSignal) => Promise<Answer>,
  timeoutMs: number,
  waitOut: readonly FailureReason[],
): Promise<Answer> {
  const giveUpAt = Date.now() + timeoutMs;
  let [deadline, reconnects, waitMs] = [AbortSignal.timeout(timeoutMs), 0, FIRST_WAIT_MS];
  for (;;) {
    try {
      return await send(deadline);
    } catch (error) {
      if (failedAs(error, ...waitOut) && Date.now() + waitMs <= giveUpAt) {
        await pause(waitMs);
        [deadline, reconnects, waitMs] = [AbortSignal.timeout(timeoutMs), 0, Math.min(2 * waitMs, LONGEST_WAIT_MS)];
        continue;
      }
      const reconnectMs = RECONNECT_WAITS_MS[reconnects++];
      if (!failedAs(error, "disconnected") || deadline.aborted || reconnectMs === undefined) throw error;
      await pause(reconnectMs);
    }
  }
}
