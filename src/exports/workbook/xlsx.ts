// The .xlsx format, as far as tables of text, numbers and times need it. Nothing is kept but the sheets' names.
import { constants, crc32, deflateRawSync } from "node:zlib";
// Held at 0.8.3: 0.8.4 gives a streamed part other flags in the central directory than in its header, which LibreOffice refuses.
import { Zip, type ZipInputFile } from "fflate";
import { DAY_SECONDS, secondsOf } from "../../events/time.ts";

export interface SheetColumn {
  name: string;
  /** "text" is what users wrote; a number is so many decimal places. */
  type: "name" | "text" | "time" | number;
}

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml";
const FIRST_OWN_FORMAT = 164;
// A spreadsheet counts days from 1899-12-30.
const DAY_OF_1970 = 25_569;
const DEFLATE = 8;
const MOST_ZIP_BYTES = 2 ** 32 - 1;

/** Writes one sheet after another. `take` gives the bytes of all that was added so far. */
export class XlsxWriter {
  private readonly written: Uint8Array[] = [];
  private readonly zip = new Zip((error, bytes) => {
    if (error) throw error;
    this.written.push(bytes);
  });
  private readonly titles: string[] = [];
  private readonly formats: string[] = [];
  private part: ZipInputFile | undefined;
  private cellWriters: ((cell: string, row: string) => string)[] = [];
  private xml = "";
  private bytes = 0;
  /** In the current sheet, with its heading. */
  rows = 0;

  /** Of the current sheet's XML, up to the last `take`. A zip file's part holds 4 GiB. */
  get sheetBytes(): number {
    return this.part?.size ?? 0;
  }

  addSheet(title: string, columns: readonly SheetColumn[]): void {
    this.endSheet();
    this.startPart(`xl/worksheets/sheet${this.titles.push(title)}.xml`);
    const pane = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
    this.xml = `${XML}<worksheet xmlns="${MAIN}"><sheetViews><sheetView workbookViewId="0">${pane}</sheetView></sheetViews>`;
    this.xml += `<cols><col min="1" max="${columns.length}" width="28" customWidth="1"/></cols><sheetData>`;
    this.rows = 0;
    this.setColumns(columns.map(() => "name"));
    this.addRow(columns.map(({ name }) => name));
    this.setColumns(columns.map(({ type }) => type));
  }

  /** Numbers are decimal strings, and times are in ISO 8601. */
  addRow(cells: readonly (string | null)[]): void {
    const row = String(++this.rows);
    let xml = `<row r="${row}">`;
    for (const [place, write] of this.cellWriters.entries()) if (cells[place]) xml += write(cells[place], row);
    this.xml += `${xml}</row>`;
  }

  take(): Buffer {
    if (this.xml) this.flush(false);
    const piece = Buffer.concat(this.written.splice(0));
    this.bytes += piece.length;
    if (this.bytes > MOST_ZIP_BYTES) throw new Error("a workbook holds at most 4 GiB; export a shorter period");
    return piece;
  }

  end(): void {
    this.endSheet();
    for (const [name, xml] of Object.entries(partsAround(this.titles, this.formats))) {
      this.startPart(name);
      this.xml = XML + xml;
      this.flush(true);
    }
    this.zip.end();
  }

  private setColumns(types: SheetColumn["type"][]): void {
    this.cellWriters = types.map((type, place) => {
      const format = formatOf(type);
      const style = this.formats.indexOf(format) + 1 || this.formats.push(format);
      // The format lets a cell go without its address, but many readers do not. It comes last, which compresses best.
      const start = `<c s="${style}"${typeof type === "number" || type === "time" ? "" : ' t="inlineStr"'} r="${lettersOf(place)}`;
      if (typeof type === "number") return (cell, row) => `${start}${row}"><v>${cell}</v></c>`;
      if (type === "time")
        return (cell, row) => `${start}${row}"><v>${DAY_OF_1970 + secondsOf(cell) / DAY_SECONDS}</v></c>`;
      return (cell, row) => `${start}${row}"><is>${textOf(cell)}</is></c>`;
    });
  }

  private endSheet(): void {
    if (!this.part) return;
    this.xml += "</sheetData></worksheet>";
    this.flush(true);
  }

  private startPart(filename: string): void {
    this.part = { filename, size: 0, crc: 0, compression: DEFLATE };
    this.zip.add(this.part);
  }

  // With zlib, which is several times as fast as fflate's own compressor. Flushed pieces join into one stream.
  private flush(isLast: boolean): void {
    const [part, plain] = [this.part as Required<ZipInputFile>, Buffer.from(this.xml)];
    this.xml = "";
    part.size += plain.length;
    part.crc = crc32(plain, part.crc);
    const finishFlush = isLast ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
    part.ondata(null, deflateRawSync(plain, { level: 2, finishFlush }), isLast);
  }
}

/** What tells a spreadsheet where the sheets are, and how their cells are shown. */
function partsAround(titles: readonly string[], formats: readonly string[]): Record<string, string> {
  const each = <T>(items: readonly T[], xmlOf: (item: T, number: number) => string): string =>
    items.map((item, place) => xmlOf(item, place + 1)).join("");
  const relations = (targets: string[][]): string =>
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each(
      targets,
      ([type, path], id) => `<Relationship Id="rId${id}" Type="${RELATIONS}/${type}" Target="${path}"/>`,
    )}</Relationships>`;
  const parts = [
    ...titles.map((_, place) => ["worksheet", `worksheets/sheet${place + 1}.xml`]),
    ["styles", "styles.xml"],
  ];
  const style = (format: number): string => `<xf numFmtId="${format}" fontId="0" fillId="0" borderId="0"`;
  return {
    "xl/styles.xml": [
      `<styleSheet xmlns="${MAIN}"><numFmts count="${formats.length}">`,
      each(formats, (code, id) => `<numFmt numFmtId="${FIRST_OWN_FORMAT + id}" formatCode="${code}"/>`),
      '</numFmts><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">',
      each(["none", "gray125"], (pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`),
      '</fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>',
      `<cellStyleXfs count="1">${style(0)}/></cellStyleXfs><cellXfs count="${formats.length + 1}">${style(0)} xfId="0"/>`,
      each(formats, (_, id) => `${style(FIRST_OWN_FORMAT + id)} xfId="0" applyNumberFormat="1"/>`),
      '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
    ].join(""),
    "xl/workbook.xml": [
      `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONS}"><bookViews><workbookView/></bookViews><sheets>`,
      each(titles, (title, id) => `<sheet name="${title}" sheetId="${id}" r:id="rId${id}"/>`),
      "</sheets></workbook>",
    ].join(""),
    "xl/_rels/workbook.xml.rels": relations(parts),
    "_rels/.rels": relations([["officeDocument", "xl/workbook.xml"]]),
    "[Content_Types].xml": [
      `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      '<Default Extension="xml" ContentType="application/xml"/>',
      each(
        [["sheet.main", "workbook.xml"], ...parts],
        ([type, path]) => `<Override PartName="/xl/${path}" ContentType="${CONTENT}.${type}+xml"/>`,
      ),
      "</Types>",
    ].join(""),
  };
}

/** A to Z, then AA. */
function lettersOf(place: number): string {
  return (place < 26 ? "" : lettersOf(Math.floor(place / 26) - 1)) + String.fromCharCode(65 + (place % 26));
}

function formatOf(type: SheetColumn["type"]): string {
  if (typeof type === "number") return type === 0 ? "0" : `#,##0.${"0".repeat(type)}`;
  return type === "time" ? "yyyy-mm-dd hh:mm:ss" : "@";
}

// XML cannot hold control characters. The format spells them as _x0001_, so such a spelling needs escaping too,
// also where its last underscore would be the first of a control character's.
const SPECIAL = /[&<>\uFFFE\uFFFF]|[^\t\n -\uFFFF]|_(?=x[\da-f]{1,4}(?:_|[^\0\t\n\r -\uFFFF]))/gi;
const ESCAPES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "\r": "&#13;",
  "\0": "␀",
  "\uFFFE": "\uFFFD",
  "\uFFFF": "\uFFFD",
};

function textOf(cell: string): string {
  const escaped = escapeText(cell);
  const text = `<t xml:space="preserve">${escaped}</t>`;
  // ExcelJS undoes the format's spelling only in a run of text.
  return escaped !== cell && escaped.includes("_x") ? `<r>${text}</r>` : text;
}

function escapeText(text: string): string {
  return text.replace(
    SPECIAL,
    (found) => ESCAPES[found] ?? `_x${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );
}
