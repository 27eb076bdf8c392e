import { expect, test } from "bun:test";
import { ledgerColumns } from "../../src/exports/ledger-columns.ts";
import { LEDGER_GENESIS_FILE } from "../../src/simulator/ledger-chain.ts";
import { chainWith, databaseWith, startNode, transfer } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { computeInLibreOffice, LIBREOFFICE } from "../support/spreadsheets.ts";

const MEMOS = ["007", "1e5", "12345678901234567890", "=1+1", " <a> &amp; _x0041_\x01"];
const AMOUNTS = ["1.500", "12.250", "1000.000"];
const letterOf = (name) => String.fromCharCode(65 + ledgerColumns().findIndex((column) => column.name === name));

test.skipIf(!LIBREOFFICE).each([
  ["en-US", "1,013.750", "1,013.750"],
  // The CSV's points are read as thousands, which shows that the locale is in force.
  ["de-DE", "1.013,750", "1.013.750,000"],
])("LibreOffice set to %s adds the workbook up, and keeps its memos and dates", async (locale, sum, sumOfCsv) => {
  // The first three come in, and the others go out.
  const transactions = MEMOS.map((memo, place) => [
    AMOUNTS[place] ? transfer("alice", "bob", AMOUNTS[place], memo) : transfer("bob", "alice", "1.000", memo),
  ]);
  const chain = chainWith(3, { 2: { transactions: transactions.toReversed() } });
  const database = await databaseWith(chain);
  await ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE).build();
  const api = await startApi(database, { WALLET_API_ALLOW_PARTIAL: "true" });
  const [directory, names] = [temporaryDirectory(), ["export.xlsx", "export.csv"]];
  for (const name of names)
    await Bun.write(`${directory}/${name}`, await fetch(`${api.url}/${name}?account=bob&op_types=transfer`));

  const [received, memo] = [letterOf("blurt_in"), letterOf("memo")];
  const [workbook, csv] = await computeInLibreOffice(
    locale,
    names.map((name) => `${directory}/${name}`),
    [
      `=FIXED(SUM(${received}2:${received}9); 3)`,
      "A2",
      '=IF(ISNUMBER(A2); FIXED((A2 - DATE(2020; 7; 4)) * 86400; 0); "no date")',
      ...MEMOS.map((_, place) => `=IF(ISTEXT(${memo}${place + 2}); ${memo}${place + 2}; "no text")`),
    ],
  );
  expect(workbook).toEqual([sum, "2020-07-04 00:00:06", "6", ...MEMOS]);
  expect(csv[0]).toBe(sumOfCsv);
});
