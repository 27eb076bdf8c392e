import { parseNodeTime } from "../../events/time.ts";
import type { Cursor } from "./cursor.ts";

export const TIME_LENGTH = 19;
const [COLON, ZERO] = [0x3a, 0x30];

/** Reads a node's times from their bytes. The date is parsed only when it changes. */
export class TimeReader {
  /** The three words of "YYYY-MM-DDT" that were seen last, and that day's start. */
  private readonly day = { a: 0, b: 0, c: 0, seconds: Number.NaN };

  /** NaN if the text is not a time. */
  secondsAt({ bytes, view }: Cursor, at: number): number {
    const { day } = this;
    if (view.getInt32(at) !== day.a || view.getInt32(at + 4) !== day.b || view.getInt32(at + 7) !== day.c) {
      const seconds = parseNodeTime(`${bytes.toString("latin1", at, at + 11)}00:00:00`) ?? Number.NaN;
      Object.assign(day, { a: view.getInt32(at), b: view.getInt32(at + 4), c: view.getInt32(at + 7), seconds });
    }
    if (bytes[at + 13] !== COLON || bytes[at + 16] !== COLON) return Number.NaN;
    return day.seconds + below(24, bytes, at + 11) * 3600 + below(60, bytes, at + 14) * 60 + below(60, bytes, at + 17);
  }
}

/** Two digits, or NaN. */
function below(limit: number, bytes: Buffer, at: number): number {
  const tens = (bytes[at] as number) - ZERO;
  const ones = (bytes[at + 1] as number) - ZERO;
  return tens >= 0 && ones >= 0 && ones <= 9 && tens * 10 + ones < limit ? tens * 10 + ones : Number.NaN;
}
