import { expect, test } from "bun:test";
import { join } from "node:path";
import { readCurrencies, readPrices } from "../../src/store/prices.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { messagesIn, runCommand, startCommand } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { jsonRpc } from "../support/services.ts";
import { until } from "../support/tools.ts";

async function importer() {
  const [database, cwd] = [await createDatabase(), temporaryDirectory()];
  async function run(content, flags = ["--currency", "eur"], file = "prices.csv") {
    await Bun.write(join(cwd, "prices.csv"), content);
    const { code, output } = await runCommand(["prices", file, ...flags], database.env, cwd);
    return [code, ...messagesIn(output)];
  }
  const stored = async () => [...(await readPrices(database.sql, "EUR"))].sort().map(([, price]) => price);
  return { run, stored, database };
}

test("prices are stored exactly, replace those of the same days, and the gaps are named", async () => {
  const { run, stored, database } = await importer();
  const utf16 = Buffer.from("\uFEFFTag\tKurs\r\n01.03.21\t2,5E-03 €\r\n02.03.21\t\r\n04.03.21\t0,5 €\r\n", "utf16le");
  expect(await run(utf16)).toEqual([
    0,
    "stored EUR prices for 2 days, from 2021-03-01 to 2021-03-04",
    "no EUR price is stored for 2021-03-02 to 2021-03-03",
  ]);
  expect(await stored()).toEqual(["0.0025", "0.5"]);
  const exact = "0.12345678901234567890123";
  expect(await run(`3/2/21,1\n3/3/21,2\n3/4/21,${exact}`, ["--currency", "EUR", "--dates", "mdy"])).toEqual([
    0,
    "stored EUR prices for 3 days, from 2021-03-02 to 2021-03-04",
    "the stored EUR prices have no gaps",
  ]);
  expect(await stored()).toEqual(["0.0025", "1", "2", exact]);
  expect([...(await readCurrencies(database.sql))]).toMatchObject([{ currency: "EUR", made_up: false }]);
});

test("a bad file, a missing one or a bad currency changes nothing", async () => {
  const { run, stored } = await importer();
  await run("2021-03-01,1");
  const refusal = (pattern) => [1, expect.stringMatching(pattern)];
  expect(await run("2021-03-01,2\n2021-03-02,0")).toEqual(refusal(/^nothing was stored from prices.csv: line 2: /));
  expect(await run("", undefined, "other.csv")).toEqual(refusal(/other.csv: .*no such file/));
  expect(await run("2021-03-01,2", ["--currency", "€"])).toEqual(refusal(/invalid currency/));
  expect(await stored()).toEqual(["1"]);
});

test("the demo keeps a price that was imported into it", async () => {
  const cwd = temporaryDirectory();
  const first = startCommand(["demo"], {}, cwd);
  await first.waitFor(/Its EUR prices are made up/);
  await Bun.write(join(cwd, "prices.csv"), "2021-03-01,7");
  const imported = await runCommand(
    ["prices", "prices.csv", "--currency", "EUR"],
    { WALLET_DATA_DIR: ".data/demo" },
    cwd,
  );
  expect(imported.output).toContain("have no gaps");
  await first.kill("SIGINT");
  const api = jsonRpc(await startCommand(["demo"], { LEDGER_ENABLED: "true" }, cwd).apiUrl());
  const request = { account: "alice", at: "2021-03-02", currency: "EUR" };
  const { price } = await until(async () => (await api.reply("get_balances", request)).result, 50_000);
  expect(price).toBe("7");
});
