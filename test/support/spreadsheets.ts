import { readXlsx } from "hucre/xlsx";

/** A workbook's rows, by sheet. */
export async function sheetsIn(bytes) {
  return Object.fromEntries((await readXlsx(bytes)).sheets.map(({ name, rows }) => [name, rows]));
}
