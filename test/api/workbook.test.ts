import { expect, test } from "bun:test";
import { Workbook } from "../../src/exports/workbook/workbook.ts";
import { noBalances } from "../../src/ledger/balances.ts";
import { sheetsIn } from "../support/spreadsheets.ts";

const entry = {
  account: "ann",
  time: 1_593_820_800,
  kind: "transfer",
  changes: { balance: 1000n },
  balances: noBalances(),
  rate: 10n ** 12n,
  basis: "exact",
};

/** The workbook of a ledger with a transfer for each memo, in the pieces that it comes in. */
async function piecesOf(memos, rowsPerSheet?) {
  const rows = memos.map((memo, place) => ({ entry: { ...entry, number: place + 1, memo } }));
  const ledger = {
    start: { opening: rows[0], closing: rows[0] },
    async read() {
      ledger.done = rows.length <= 100;
      return rows.splice(0, 100);
    },
  };
  const [workbook, pieces] = [new Workbook(ledger, rowsPerSheet), []];
  while (!workbook.done) pieces.push(await workbook.read());
  return pieces;
}

const memosIn = ([heading, ...rows]) => rows.map((cells) => cells[heading.indexOf("memo")]);
const hashes = (length) => Array.from({ length }, (_, place) => Bun.SHA512.hash(`${place}`, "hex"));

test("a workbook's bytes leave as its rows come, and are not kept for the end", async () => {
  const sizes = (await piecesOf(hashes(800))).map(({ length }) => length);
  expect(Math.max(...sizes)).toBeLessThan(sizes.reduce((a, b) => a + b) / 5);
});

test.each([
  [300, [150, 150]],
  [301, [150, 150, 1]],
])("%d rows go on in further sheets, each with the heading, and the summary covers all", async (count, lengths) => {
  const { Summary, ...sheets } = await sheetsIn(Buffer.concat(await piecesOf(hashes(count), 151)));
  expect(Object.keys(sheets)).toEqual(["Ledger", "Ledger 2", "Ledger 3"].slice(0, lengths.length));
  expect(Object.values(sheets).map((rows) => rows.length - 1)).toEqual(lengths);
  expect(Object.values(sheets).flatMap(memosIn)).toEqual(hashes(count));
  expect(Summary.find(([item]) => item === "moved_in")[2]).toBe(count);
});

test("a memo stays as typed, whatever XML makes of its characters", async () => {
  const memos = ["</t>&amp;]]>", " a\tb\r\nc ", "\x01\x1f\x7f", "_x0041_x0042_", "é😀", "=1+1"];
  const { Ledger } = await sheetsIn(Buffer.concat(await piecesOf([...memos, "a\0\uFFFF"])));
  expect(memosIn(Ledger)).toEqual([...memos, "a␀\uFFFD"]);
});
