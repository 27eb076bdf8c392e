// What the CSV formats share.
import type { ExportBody } from "./format.ts";

export const CSV_TYPE = "text/csv; charset=utf-8";

// Where a spreadsheet may take a cell to start: some split at semicolons and tabs, whatever the quotes say.
const FORMULA = /(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])|^(?=[\t\r\n])/g;

const NEEDS_CHANGE = /^[ =+\-@＝＋－＠]|[\0";\t\r\n]/;

export function asText(text: string | null): string {
  if (!text) return "";
  if (!NEEDS_CHANGE.test(text)) return `"${text}"`;
  return `"${text.replaceAll("\0", "␀").replace(FORMULA, "$1'").replaceAll('"', '""')}"`;
}

/** `next` gives the rows of one read from the source. */
export function csvBody(
  source: { done: boolean },
  header: string,
  next: (signal?: AbortSignal) => Promise<string>,
): ExportBody {
  let start = `${header}\r\n`;
  return {
    get done() {
      return source.done;
    },
    async read(signal?: AbortSignal) {
      const piece = Buffer.from(start + (await next(signal)));
      start = "";
      return piece;
    },
  };
}
