import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { parse } from "csv-parse/sync";
import { NODE_FIELDS } from "../../src/ledger/balances.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { runCommand } from "../support/commands.ts";
import { builtLedger, namesOf } from "../support/ledger.ts";
import { PARTIAL, pricedBooks, sum } from "../support/priced-books.ts";

const chain = await ledgerChain();
const names = namesOf(chain);

test.each([[{}], [{ from: "2021-01-01", to: "2021-03-01T12:00", currency: "EUR" }]])(
  "--all with %j is every account's own export, one after another",
  async (query) => {
    const { database, rowsOf } = await pricedBooks(chain);
    const flags = Object.entries(query).flatMap(([name, value]) => [`--${name}`, value]);
    const all = parse((await runCommand(["export", "--all", ...flags], { ...database.env, ...PARTIAL })).stdout, {
      columns: true,
    });
    const expected = [];
    for (const account of names.toSorted()) expected.push(...(await rowsOf({ account, ...query })));
    const isEmpty = (row) =>
      row.op_type === "opening" &&
      NODE_FIELDS.every((field) => Number(row[field]) === 0) &&
      Number(row.value_blurt) === 0;
    const shown = Object.keys(all[0]).slice(0, -1);
    const lines = (rows) => rows.map((row) => shown.map((name) => row[name]).join());
    expect(lines(all)).toEqual(lines(expected.filter((row) => !isEmpty(row))));
    expect(all.filter(({ last_row }) => last_row)).toEqual([all.at(-1)]);
  },
);

test("the docs' two queries for analysts run, in SQLite and in PostgreSQL", async () => {
  const { database, rank, ask, reader } = await builtLedger(chain);
  await rank();
  const doc = await Bun.file(new URL("../../docs/export.md", import.meta.url)).text();
  const [onFile, onView] = [...doc.matchAll(/```sql\n(.*?)```/gs)].map(([, query]) => query);
  const [columns, ...rows] = parse((await runCommand(["export", "--all"], { ...database.env, ...PARTIAL })).stdout);
  using sqlite = new Database();
  sqlite.run(`create table entries (${columns})`);
  const insert = sqlite.prepare(`insert into entries values (${columns.map(() => "?")})`);
  for (const row of rows) insert.run(row);
  const { account, fees } = sqlite.query(onFile).get();
  expect(fees).toBeCloseTo(
    sum((await ask.series({ account, interval: "month" })).series.map((point) => Number(point.fees))),
    3,
  );
  const holders = (await ask.topAccounts({ limit: 200 })).items
    .map(({ owned }) => Number(owned))
    .filter((owned) => owned >= 1000);
  const [found] = await reader.read((sql) => sql.unsafe(onView));
  expect([Number(found.holders), Number(found.blurt)]).toEqual([holders.length, expect.closeTo(sum(holders), 3)]);
});
