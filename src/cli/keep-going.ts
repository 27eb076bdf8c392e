import { FatalError, messageOf, stackOf } from "../runtime/errors.ts";
import { pause } from "../runtime/waiting.ts";
import type { Context } from "./context.ts";

// A minute, with the default settings.
const POLLS_AFTER_FAILURE = 20;

/** Repeats the work until the signal aborts. A failure is logged once, and followed by a pause. */
export async function keepGoing(
  { settings, log, signal }: Context,
  stopped: string,
  work: () => Promise<void>,
): Promise<void> {
  let logged: string | undefined;
  while (!signal.aborted) {
    try {
      await work();
    } catch (error) {
      if (signal.aborted) return;
      const message = `${stopped}, and will try again: ${messageOf(error)}`;
      if (message !== logged) log.error(error instanceof FatalError ? {} : { stack: stackOf(error) }, message);
      logged = message;
      await pause(POLLS_AFTER_FAILURE * settings.INDEXER_POLL_INTERVAL_MS, signal);
    }
  }
}
