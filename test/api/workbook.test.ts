import { expect, test } from "bun:test";
import { crc32, inflateRawSync } from "node:zlib";
import { Zone } from "../../src/events/zone.ts";
import { Workbook } from "../../src/exports/workbook/workbook.ts";
import { noBalances } from "../../src/ledger/balances.ts";
import {
  GNUMERIC,
  LIBREOFFICE,
  sheetsIn,
  sheetsInExcelJs,
  sheetsInGnumeric,
  sheetsInLibreOffice,
  sheetsInReadExcelFile,
} from "../support/spreadsheets.ts";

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
    start: {
      zone: Zone.UTC,
      accounts: ["ann"],
      period: { from: 0, to: 1_600_000_000 },
      opening: rows[0],
      closing: rows[0],
    },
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
  expect(Summary.find(([item]) => item === "Came in")[2]).toBe(count);
});

test("a memo stays as typed, whatever XML makes of its characters", async () => {
  const memos = ["</t>&amp;]]>", " a\tb\r\nc ", "\x01\x1f\x7f", "_x0041_x0042_", "é😀", "=1+1"];
  const { Ledger } = await sheetsIn(Buffer.concat(await piecesOf([...memos, "a\0\uFFFF"])));
  expect(memosIn(Ledger)).toEqual([...memos, "a␀\uFFFD"]);
});

const PLAIN_MEMOS = [
  "007",
  "1e5",
  "12345678901234567890",
  "=1+1",
  "</t>&amp;]]>",
  " a\tb\nc ",
  "a\rb",
  "é😀",
  "_x0041",
];
/** What XML cannot hold or the format would misread, and how the file spells it. */
const SPELT_MEMOS = {
  "_x0041\x01": "_x005F_x0041_x0001_",
  "_x41\x1f": "_x005F_x41_x001F_",
  "\x01x0041_": "_x0001_x0041_",
  _x0041_x0042_: "_x005F_x0041_x005F_x0042_",
};

for (const [reader, read, isThere, spelt] of [
  ["hucre", sheetsIn, true, Object.keys],
  ["ExcelJS", sheetsInExcelJs, true, Object.keys],
  ["read-excel-file", sheetsInReadExcelFile, true, Object.keys],
  ["LibreOffice", sheetsInLibreOffice, LIBREOFFICE, Object.keys],
  // It does not undo the format's spelling.
  ["Gnumeric", sheetsInGnumeric, GNUMERIC, Object.values],
]) {
  test.skipIf(!isThere)(`${reader} reads every row of every sheet, each cell in its column`, async () => {
    const memos = [...PLAIN_MEMOS, ...hashes(200)];
    const sheets = await read(Buffer.concat(await piecesOf([...Object.keys(SPELT_MEMOS), ...memos], 151)));
    const ledgers = [sheets.Ledger, sheets["Ledger 2"]];
    const expected = [...spelt(SPELT_MEMOS), ...memos];
    expect(ledgers.flatMap(memosIn)).toEqual(expected);
    const column = (name) => ledgers.flatMap(([heading, ...rows]) => rows.map((cells) => cells[heading.indexOf(name)]));
    expect(column("block_num").map(Number)).toEqual(expected.map((_, place) => place + 1));
    // The last column, whose address has two letters.
    expect(column("basis")).toEqual(expected.map(() => "exact"));
    expect(Number(sheets.Summary.find(([item]) => item === "Came in")[2])).toBe(expected.length);
  });
}

test("each part's header, data descriptor and entry in the zip's directory agree", async () => {
  const zip = Buffer.concat(await piecesOf(hashes(250), 151));
  const end = zip.subarray(-22);
  expect([end.readUInt32LE(0), end.readUInt16LE(10)]).toEqual([0x06054b50, 8]);
  let [entry, offset] = [zip.subarray(end.readUInt32LE(16)), 0];
  for (let part = 0; part < 8; part++) {
    const [local, nameLength] = [zip.subarray(offset), entry.readUInt16LE(28)];
    expect([entry.readUInt32LE(0), entry.readUInt32LE(42), local.readUInt32LE(0)]).toEqual([
      0x02014b50,
      offset,
      0x04034b50,
    ]);
    // The version needed, the flags, the method and the time; then the name.
    expect(entry.subarray(6, 16)).toEqual(local.subarray(4, 14));
    expect(entry.subarray(46, 46 + nameLength)).toEqual(local.subarray(30, 30 + local.readUInt16LE(26)));
    expect(local.readUInt16LE(6) & 8).toBe(8);
    const start = 30 + nameLength + local.readUInt16LE(28);
    const descriptor = start + entry.readUInt32LE(20);
    expect(local.subarray(descriptor + 4, descriptor + 16)).toEqual(entry.subarray(16, 28));
    const plain = inflateRawSync(local.subarray(start, descriptor));
    expect([crc32(plain), plain.length]).toEqual([entry.readUInt32LE(16), entry.readUInt32LE(24)]);
    offset += descriptor + 16;
    entry = entry.subarray(46 + nameLength + entry.readUInt16LE(30) + entry.readUInt16LE(32));
  }
  expect([offset, entry.length]).toEqual([end.readUInt32LE(16), 22]);
});
