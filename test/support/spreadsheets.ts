import { pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import ExcelJS from "exceljs";
import { readXlsx } from "hucre/xlsx";
import readExcelFile from "read-excel-file/node";
import { afterTest, temporaryDirectory } from "./cleanup.ts";

export const LIBREOFFICE = Bun.which("soffice");
export const GNUMERIC = Bun.which("ssconvert");

/** A workbook's rows, by sheet. */
export async function sheetsIn(bytes) {
  return Object.fromEntries((await readXlsx(bytes)).sheets.map(({ name, rows }) => [name, rows]));
}

export async function sheetsInExcelJs(bytes) {
  const { worksheets } = await new ExcelJS.Workbook().xlsx.load(bytes);
  const plain = (value) => (value?.richText ? value.richText.map(({ text }) => text).join("") : value);
  const rowsOf = (sheet) =>
    sheet
      .getSheetValues()
      .slice(1)
      .map((cells) => Array.from(cells.slice(1), plain));
  return Object.fromEntries(worksheets.map((sheet) => [sheet.name, rowsOf(sheet)]));
}

export async function sheetsInReadExcelFile(bytes) {
  return Object.fromEntries((await readExcelFile(bytes, { trim: false })).map(({ sheet, data }) => [sheet, data]));
}

/** `convert` writes the workbook's sheets into its directory, each as `book-<sheet>.csv`. */
async function sheetsThroughCsv(bytes, convert) {
  const cwd = temporaryDirectory();
  await Bun.write(`${cwd}/book.xlsx`, bytes);
  await convert(cwd).cwd(cwd).quiet();
  const sheets = {};
  for (const file of new Bun.Glob("book-*.csv").scanSync(cwd))
    sheets[file.slice(5, -4)] = parse(await Bun.file(`${cwd}/${file}`).text(), { record_delimiter: "\n" });
  return sheets;
}

export const sheetsInGnumeric = (bytes) =>
  sheetsThroughCsv(bytes, (home) =>
    Bun.$`${GNUMERIC} -S book.xlsx ${"book-%s.csv"}`.env({
      HOME: home,
      LC_ALL: "C.UTF-8",
      GSETTINGS_BACKEND: "memory",
    }),
  );

// Commas, double quotes, UTF-8, values and not their display, and every sheet.
const LIBREOFFICE_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1";

export const sheetsInLibreOffice = (bytes) =>
  sheetsThroughCsv(
    bytes,
    (home) =>
      Bun.$`${LIBREOFFICE} ${`-env:UserInstallation=${pathToFileURL(home)}`} --headless --convert-to ${LIBREOFFICE_CSV} book.xlsx`,
  );

/**
 * Opens each file in a LibreOffice that is set to this locale, and has it compute the formulas beside the first sheet's
 * data. Gives each file's results as LibreOffice shows them. A bare address gives that cell.
 */
export async function computeInLibreOffice(locale, files, formulas) {
  const home = temporaryDirectory();
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const steps = files.flatMap((file) => [
    // Commas, double quotes and UTF-8. The language is left to the locale, as in the dialog.
    `options(1).Value = "${file.endsWith(".csv") ? "44,34,76,1" : ""}"`,
    `book = StarDesktop.loadComponentFromURL("${pathToFileURL(file)}", "_blank", 0, options())`,
    ...formulas.flatMap((formula, row) => [
      formula.startsWith("=")
        ? `cell = book.Sheets(0).getCellByPosition(100, ${row}) : cell.Formula = ${quoted(formula)}`
        : `cell = book.Sheets(0).getCellRangeByName("${formula}")`,
      "Print #1, cell.String",
    ]),
    "book.close(True)",
  ]);
  const macro = `Sub Main
    Dim options(1) As New com.sun.star.beans.PropertyValue
    options(0).Name = "Hidden"
    options(0).Value = True
    options(1).Name = "FilterOptions"
    Open "${home}/results" For Output As #1
    ${steps.join("\n")}
    Close #1
    StarDesktop.terminate()
  End Sub`;
  const setting = (group, name, value) =>
    `<item oor:path="/org.openoffice.Setup/${group}"><prop oor:name="${name}"><value>${value}</value></prop></item>`;
  const library = 'xmlns:library="http://openoffice.org/2000/library"';
  const profile = {
    "registrymodifications.xcu": `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
      ${setting("L10N", "ooSetupSystemLocale", locale)}${setting("Office", "ooSetupInstCompleted", true)}</oor:items>`,
    "basic/script.xlc": `<library:libraries ${library}><library:library library:name="Standard"/></library:libraries>`,
    "basic/Standard/script.xlb": `<library:library ${library} library:name="Standard">
      <library:element library:name="Test"/></library:library>`,
    "basic/Standard/Test.xba": `<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Test"
      script:language="StarBasic">${Bun.escapeHTML(macro)}</script:module>`,
  };
  for (const [path, xml] of Object.entries(profile)) await Bun.write(`${home}/user/${path}`, xml);
  const office = Bun.spawn(
    [LIBREOFFICE, `-env:UserInstallation=${pathToFileURL(home)}`, "--headless", "macro:///Standard.Test.Main"],
    { stdout: "ignore" },
  );
  afterTest(() => office.kill());
  await office.exited;
  const lines = (await Bun.file(`${home}/results`).text()).split("\n");
  return files.map(() => lines.splice(0, formulas.length));
}
