import pino, { type Logger } from "pino";
import pretty from "pino-pretty";

export type { Logger };

/** JSON lines, or plain text on a terminal. Writes are synchronous, so the last line survives an exit. */
export function createLogger(level: string, output: typeof process.stdout | typeof process.stderr): Logger {
  const destination = output.isTTY
    ? pretty({ destination: output.fd, sync: true, singleLine: true, ignore: "pid,hostname" })
    : pino.destination({ fd: output.fd, sync: true });
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination,
  );
}
