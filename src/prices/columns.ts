import { looksLikeDate } from "./dates.ts";
import { looksLikePrice } from "./decimals.ts";
import { type Cell, faultIn } from "./errors.ts";
import type { Row } from "./rows.ts";

export interface Columns {
  /** Of the prices. */
  heading?: Cell;
  records: { date: Cell; price: Cell }[];
}

/** The headings of date and price: CoinGecko's, CoinMarketCap's, and plain ones. */
const HEADINGS = [
  ["snappedat", "price"],
  ["timeopen", "close"],
  ["date", "price"],
  ["date", "close"],
];

export function readColumns(rows: readonly Row[]): Columns {
  const start = firstDataRow(rows);
  const heading = rows[start - 1];
  // Files that were joined repeat their heading.
  const body = rows.slice(start).filter((row) => row.cells.join() !== heading?.cells.join());
  const named = heading && namedColumns(heading);
  if (named) for (const row of body) requireWidth(row, widthOf(heading));
  const [date, price] = named ?? twoColumns(body);
  const cellOf = ({ line, cells }: Row, column: number): Cell => ({ line, text: cells[column] ?? "" });
  return {
    heading: heading && cellOf(heading, price),
    records: body.map((row) => ({ date: cellOf(row, date), price: cellOf(row, price) })),
  };
}

/** Titles are passed over, but never a row of data whose date or price is misspelt. */
function firstDataRow(rows: readonly Row[]): number {
  const whole = rows.findIndex(({ cells }) => cells.some(looksLikeDate) && cells.some(looksLikePrice));
  const heading = rows.slice(0, whole < 0 ? undefined : whole).findIndex(namedColumns);
  if (heading >= 0) return heading + 1;
  return rows.findIndex(({ cells }) =>
    cells.some((cell) => /^\d/.test(cell) || looksLikeDate(cell) || looksLikePrice(cell)),
  );
}

/** A comma too many shifts the price, and a download that broke off cuts it short. */
function requireWidth(row: Row, width: number): void {
  if (widthOf(row) > width || (width > 2 && row.cells.length < width))
    throw faultInRow(row, `has ${row.cells.length} cells, and the heading has ${width}`);
}

function widthOf({ cells }: Row): number {
  return cells.findLastIndex(Boolean) + 1;
}

function namedColumns(row: Row): [date: number, price: number] | undefined {
  const names = row.cells.map((cell) => cell.toLowerCase().replace(/[ _-]/g, ""));
  const pair = HEADINGS.find((wanted) => wanted.every((name) => names.includes(name)));
  if (!pair) return undefined;
  if (pair.some((name) => names.indexOf(name) !== names.lastIndexOf(name)))
    throw faultInRow(row, "names a column twice");
  return pair.map((name) => names.indexOf(name)) as [number, number];
}

/** In either order, wherever they stand on the sheet. */
function twoColumns(body: readonly Row[]): [date: number, price: number] {
  const used = new Set<number>();
  for (const row of body) {
    for (const [column, cell] of row.cells.entries()) if (cell) used.add(column);
    if (used.size > 2)
      throw faultInRow(row, 'has more than a date and a price: keep two columns, or head them "date" and "price"');
  }
  const date = body.find(({ cells }) => cells.some(looksLikeDate))?.cells.findIndex(looksLikeDate) ?? 0;
  return [date, [...used].find((column) => column !== date) ?? date + 1];
}

function faultInRow({ line, cells }: Row, problem: string): Error {
  return faultIn({ line, text: cells.join(" | ") }, problem);
}
