// Checking a peer's history takes a whole core, which the tail and the API must not wait for.
import { workerData } from "node:worker_threads";
import type { Settings } from "../../config/schema.ts";
import { answerCalls } from "../../runtime/channel.ts";
import { createLogger } from "../../runtime/log.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { runCatchup } from "./catchup.ts";

export interface CatchupSetup {
  settings: Settings;
  address: DatabaseAddress;
}

const { settings, address } = workerData as CatchupSetup;
const stop = new AbortController();
const height = Promise.withResolvers<number>();

const thread = {
  run(): Promise<void> {
    const context = { settings, log: createLogger(settings.LOG_LEVEL, process.stdout), signal: stop.signal };
    return runCatchup(context, address, ({ range }) => height.resolve(range.last));
  },
  /** Answers once the database has the peers' chain and segment size. */
  height: (): Promise<number> => height.promise,
  stop: (): void => stop.abort(),
};

export type CatchupThread = typeof thread;

answerCalls(thread);
