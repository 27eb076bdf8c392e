import { expect, test } from "bun:test";
import { noBalances } from "../../src/ledger/balances.ts";
import { describeAmounts } from "../../src/queries/ledger-answers.ts";
import { rowOf } from "../../src/queries/ledger-rows.ts";
import { Workbook } from "../../src/queries/workbook.ts";

const entry = {
  timestamp: "2020-07-04T00:00:00Z",
  kind: "transfer",
  changes: { balance: "1.000" },
  balances: describeAmounts(noBalances()),
  vesting_rate: "1.000000000000",
  basis: "exact",
};

test("a workbook's bytes leave as its rows come, and are not kept for the end", async () => {
  let [reads, block] = [0, 0];
  const row = () => rowOf("ann", { ...entry, block_num: ++block, memo: Bun.SHA512.hash(`${block}`, "hex") }, 0);
  const ledger = {
    opening: row(),
    closing: row(),
    async read() {
      ledger.done = ++reads === 8;
      return Array.from({ length: 1000 }, row);
    },
  };
  const workbook = new Workbook(ledger);
  const sizes = [];
  while (!workbook.done) sizes.push((await workbook.read()).length);
  expect(sizes.at(-1)).toBeLessThan(sizes.reduce((a, b) => a + b) / 2);
});
