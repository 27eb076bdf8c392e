import { messageOf } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";

const INTERVAL_MS = 1000;

export interface Watchdog {
  /** Waits for a check under way, so that none restarts the server afterwards. */
  stop(): Promise<void>;
}

/** Runs `check` every second without keeping the process alive. A run of failures is logged once. */
export function startWatchdog(check: () => Promise<void>, log: Logger): Watchdog {
  let underWay: Promise<void> | undefined;
  let isFailing = false;

  async function checkAndReport(): Promise<void> {
    try {
      await check();
      isFailing = false;
    } catch (error) {
      if (!isFailing) log.error(`${messageOf(error)}; still trying to restart the embedded PostgreSQL`);
      isFailing = true;
    }
  }

  const timer = setInterval(() => {
    underWay ??= checkAndReport().finally(() => {
      underWay = undefined;
    });
  }, INTERVAL_MS).unref();

  return {
    stop: async () => {
      clearInterval(timer);
      await underWay;
    },
  };
}
