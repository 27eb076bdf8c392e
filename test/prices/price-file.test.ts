import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { formatDay } from "../../src/events/time.ts";
import { PriceFileError } from "../../src/prices/errors.ts";
import { readPriceFile } from "../../src/prices/price-file.ts";

const read = (text, currency = "EUR", order = undefined) =>
  Object.fromEntries([...readPriceFile(text, currency, order)].map(([day, price]) => [formatDay(day), price]));

const PRICES = { "2021-03-12": "0.0025", "2021-03-13": "1.5" };
const CLEAN = "date,price\n2021-03-12,0.0025\n2021-03-13,1.5\n";
const GECKO =
  "snapped_at,price,market_cap,total_volume\n" +
  "2021-03-12 00:00:00 UTC,0.0025,1000.5,12.5\n2021-03-13 00:00:00 UTC,1.5,,99\n";
const MARKET_CAP =
  "\uFEFFtimeOpen;timeClose;name;open;close;volume\n" +
  '"2021-03-13T00:00:00.000Z";"2021-03-13T23:59:59.999Z";"7527";0.1;1.5;10.5\n' +
  '"2021-03-12T00:00:00.000Z";"2021-03-12T23:59:59.999Z";"7527";0.2;0.0025000000;11\n';

const SAVINGS = {
  "as it is": (text) => text,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with CR": (text) => text.replaceAll("\n", "\r"),
  "with no last line end": (text) => text.trimEnd(),
  "with blank lines": (text) => text.replaceAll("\n", "\n\n  \n"),
  "under a title": (text) => `BLURT prices\nExported 2024-01-05\n\n${text.replace("\uFEFF", "")}`,
  "with tabs": (text) => text.replace(/[,;]/g, "\t"),
  "with padding": (text) => text.replace(/[,;]/g, " $& "),
  "in capitals": (text) => text.toUpperCase(),
  "with decimal commas": (text) => text.replaceAll(",", ";").replaceAll(".", ","),
  "with a last empty column": (text) => text.replaceAll(",", ";").replaceAll("\n", ";\n"),
  "twice over": (text) => text + text,
};
for (const [name, file] of Object.entries({ CLEAN, GECKO, MARKET_CAP, BARE: CLEAN.slice(11) }))
  test.each(Object.keys(SAVINGS))(`${name} %s`, (saving) => expect(read(SAVINGS[saving](file))).toEqual(PRICES));

test.each([
  "Datum;Kurs (EUR)\n12.03.2021;0,0025 €\n13.03.2021;1,50\u00a0€",
  "sep=;\n12.3.21;2,5E-03\n13.3.21;1,50E+00\n;\n",
  '"12/03/2021","0,0025"\n"13/03/2021","EUR 1,5"',
  "3/12/21 0:00,€.0025\n3/13/21 12:00 AM,€1.500",
  "21-03-12;0,0025\n21-03-13;1,5",
  "2021/3/12\t25e-4\n2021. 03. 13.\t+1.5",
  "2021年3月12日,0.0025\n20210313,1.5",
  '"Mar 12, 2021",0.0025\n13. März 2021,1.5',
  "12-Mar-21,0.0025\n13-Mar-21,1.5",
  ";Kurs;Tag\n;0,0025 \uFFFD;12.03.2021\n;1,5 \uFFFD;13.03.2021",
  "2021-03-11T19:00:00-05:00,0.0025\n2021-03-13T12:00:00+01:00,1.5",
  "2021-03-11,\n2021-03-12,0.0025\n2021-03-13,1.5\n2021-03-13,1.50\n2021-03-14",
])("a spreadsheet's %j", (text) => expect(read(text)).toEqual(PRICES));

test.each([
  ["01/02/2024,1\n02/02/2024,1", /line 1: .* could be day first \(2024-02-01\) or month first \(2024-01-02\).*--dates/],
  ["21-03-22,1", /line 1: .* could be day first .* or year first/],
  ["13/02/2024,1\n02/14/2024,1", /line 2: .* is not written day first, like line 1/],
  ["30.02.2021;1\n01.03.2021;1", /line 1: .* is not a date/],
  ["2O21-03-11,1\n2021-03-12,1", /line 1: .* is not a date/],
  ["2021-03-12T00:00:00+01:00,1", /line 1: .* is another day in UTC/],
  ["2021-03-12;1,234", /line 1: .* could be 1234 or 1.234/],
  ["2021-03-12;0,5\n2021-03-13;0.5\n2021-03-14;1.234", /line 3: .* could be/],
  ["2021-03-12,0,0025", /line 1: .* more than a date and a price/],
  ["date,price\n2021-03-12,1,5", /line 2: .* has 3 cells, and the heading has 2/],
  ["date,price,price\n2021-03-12,1,5", /line 1: .* names a column twice/],
  [`${GECKO}2021-03-14 00:00:00 UTC,0.1`, /line 4: .* has 2 cells/],
  [`${CLEAN}\n2021-03-12,0.003`.replaceAll("\n", "\r\n"), /line 5: .* second price for 2021-03-12: line 2 has 0.0025/],
  [`${CLEAN}2021-03-14,0.00`, /line 4: .* is zero/],
  ...["-1", "€-1", "(1.5)", "−1"].map((price) => [`${CLEAN}2021-03-14,${price}`, /line 4: .* is negative/]),
  ...["NaN", "#DIV/0!", "1.2.3", "5%", "1e999", "-", "1 5", "2k"].map((price) => [
    `${CLEAN}2021-03-14,${price}`,
    /line 4: .* is not a price/,
  ]),
  [`${CLEAN}2021-03-14,$1`, /line 4: .* is not a price in EUR/],
  ["Date,Price (USD)\n2021-03-12,1", /line 1: .* not in EUR/],
  [`${CLEAN}Total,1.5025`, /line 4: .* is not a date/],
  ['2021-03-12,"1\n', /line \d: a quotation mark/],
  ["2021-03-12,\n", /no day has a price/],
  ...["", "date,price\n", "44267,1"].map((text) => [text, /no line has a date/]),
])("%j is refused", (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).toThrow(PriceFileError);
});

test("the order of dates can be given, and must then hold", () => {
  expect(read("01/02/2024,1", "EUR", "dmy")).toEqual({ "2024-02-01": "1" });
  expect(read("01/02/2024,1", "EUR", "mdy")).toEqual({ "2024-01-02": "1" });
  expect(() => read("13/02/2024,1", "EUR", "mdy")).toThrow("is not written month first, as --dates says");
});

test("other prices settle what is a mark of thousands", () => {
  const pricesOf = (...cells) =>
    Object.values(read(cells.map((cell, day) => `2021-03-1${day};${cell}`).join("\n"), "IDR"));
  expect(pricesOf("Rp1.234", "Rp 1.234,5", "1 234,25")).toEqual(["1234", "1234.5", "1234.25"]);
  expect(pricesOf("1.234", "0.002", "1'234.5")).toEqual(["1.234", "0.002", "1234.5"]);
});

test("no digit is lost, in either notation", () => {
  const numbers = fc.tuple(fc.stringMatching(/^[1-9]\d{0,28}[1-9]$/), fc.integer({ min: 1, max: 12 }));
  fc.assert(
    fc.property(numbers, ([digits, places]) => {
      const plain = `0.${"0".repeat(places - 1)}${digits}`;
      const text = `2021-03-12;${plain}\n2021-03-13;${digits[0]},${digits.slice(1)}E-${places}`;
      expect(Object.values(read(text))).toEqual([plain, plain]);
    }),
  );
});

test.each(["01-mar-21;0,05", "1 marca 2021;0,05", "1 марта 2021;0,05", "2021년 3월 1일,0.05"])(
  "%s is 1 March 2021",
  (line) => {
    expect([...readPriceFile(line, "EUR")]).toEqual([[18_687, "0.05"]]);
  },
);

test("a date that is not understood is blamed, and not the quotation marks around it", () => {
  expect(() => readPriceFile('"Date","Price"\n"Monday, March 1, 2021","0.05"', "EUR")).toThrow(
    "no line has a date that is understood",
  );
});
