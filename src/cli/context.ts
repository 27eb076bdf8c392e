import { readEnvFile } from "../config/env-file.ts";
import { misspeltSettings } from "../config/misspelt.ts";
import type { Settings } from "../config/schema.ts";
import { parseSettings } from "../config/settings.ts";
import { FatalError } from "../runtime/errors.ts";
import { createLogger, type Logger } from "../runtime/log.ts";
import type { MigrationListener } from "../store/migrate.ts";

export interface Context {
  settings: Settings;
  log: Logger;
  /** Aborts when the command should finish what it is doing and return. */
  signal: AbortSignal;
  onMigration?: MigrationListener;
}

/** Runs a command to its end and exits. A fault that the operator can mend is one log line, not a stack. */
export async function runCommand(
  command: (context: Context) => Promise<void>,
  logTo: typeof process.stdout | typeof process.stderr = process.stdout,
): Promise<never> {
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(name, () => stop.abort());
  const log = createLogger("info", logTo);
  try {
    const file = readEnvFile();
    const settings = parseSettings({ ...file, ...process.env });
    log.level = settings.LOG_LEVEL;
    for (const warning of misspeltSettings(Object.keys(process.env), Object.keys(file))) log.warn(warning);
    await command({ settings, log, signal: stop.signal });
    process.exit(0);
  } catch (error) {
    const fatal = createLogger("fatal", process.stderr);
    if (error instanceof FatalError) fatal.fatal(error.message);
    else if (error === stop.signal.reason) fatal.fatal("stopped before the work was done");
    else fatal.fatal({ stack: (error as Error).stack }, "unexpected error");
    process.exit(1);
  }
}

/** Runs the parts side by side. When one ends the others are stopped, and the first failure is passed on. */
export async function together(context: Context, parts: ((context: Context) => Promise<void>)[]): Promise<void> {
  const ended = new AbortController();
  const signal = AbortSignal.any([context.signal, ended.signal]);
  const outcomes = await Promise.allSettled(
    parts.map((part) => part({ ...context, signal }).finally(() => ended.abort())),
  );
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
