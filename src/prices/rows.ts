import { CsvError, type Options, parse } from "csv-parse/sync";
import { looksLikeDate } from "./dates.ts";
import { PriceFileError } from "./errors.ts";

export interface Row {
  line: number;
  cells: string[];
}

/** The comma is last, since in a file with another delimiter it may be the decimal mark. */
const DELIMITERS = ["\t", ";", "|", ","];
const LENIENT: Options = { bom: true, trim: true, relax_column_count: true, record_delimiter: ["\r\n", "\n", "\r"] };

/** The rows that are not blank, split by the delimiter that sets a date apart from other cells. */
export function readRows(text: string): Row[] {
  let fault: CsvError | undefined;
  let isWellFormed = false;
  for (const delimiter of DELIMITERS) {
    try {
      const rows = split(text, delimiter);
      if (rows.some(({ cells }) => cells.length > 1 && cells.some(looksLikeDate))) return rows;
      isWellFormed ||= rows.some(({ cells }) => cells.length > 1);
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      // The right delimiter gets furthest.
      if (!fault || Number(error.lines) >= Number(fault.lines)) fault = error;
    }
  }
  throw new PriceFileError(
    fault && !isWellFormed
      ? `line ${fault.lines}: a quotation mark is out of place or missing; save the file as CSV in UTF-8`
      : "no line has a date that is understood and a price beside it; write the dates as 2021-03-14, and save the file as CSV",
  );
}

function split(text: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  parse(text, {
    ...LENIENT,
    delimiter,
    on_record(record: string[], { lines }) {
      // Spreadsheets pad with spaces that do not break, and some locales add marks of writing direction.
      const cells = record.map((cell) =>
        cell
          .normalize("NFKC")
          .replace(/\p{Cf}/gu, "")
          .replace(/\s+/g, " ")
          .trim(),
      );
      if (cells.some(Boolean)) rows.push({ line: lines, cells });
      return null;
    },
  });
  return rows;
}
