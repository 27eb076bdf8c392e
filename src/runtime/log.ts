import pino, { type Logger } from "pino";
import { prettyFactory } from "pino-pretty";

export type { Logger };

// A progress bar may be on the line. It draws itself again below.
const CLEAR_LINE = "\r\x1b[K";
const plainText = prettyFactory({ singleLine: true, ignore: "pid,hostname" });

/** JSON lines, or plain text on a terminal. Writes are synchronous, so the last line survives an exit. */
export function createLogger(level: string, output: typeof process.stdout | typeof process.stderr): Logger {
  const stream = pino.destination({ fd: output.fd, sync: true });
  const destination = output.isTTY
    ? { write: (line: string) => void stream.write(CLEAR_LINE + plainText(line)) }
    : stream;
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination,
  );
}
