import { expect, test } from "bun:test";
import { parse } from "csv-parse/sync";
import { toUnits } from "../../src/events/amounts.ts";
import { formatTime } from "../../src/events/time.ts";
import { worthOf } from "../../src/ledger/balances.ts";
import { GENESIS } from "../../src/queries/ledger/account.ts";
import { describeEntry } from "../../src/queries/ledger/answers.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { Reader } from "../../src/store/read/reader.ts";
import { blocksOf, databaseWith, startNode } from "../support/chains.ts";
import { disposeAfterTest, temporaryDirectory } from "../support/cleanup.ts";
import { runCommand } from "../support/commands.ts";
import { exportOf, ledgerOf, nodeFieldsOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { sheetsIn } from "../support/spreadsheets.ts";

// The recording ends years ago.
const PARTIAL = { WALLET_API_ALLOW_PARTIAL: "true" };

const sum = (rows, column) => rows.reduce((total, row) => total + toUnits(row[column] || "0"), 0n);
const net = (rows, asset) => sum(rows, `${asset}_in`) - sum(rows, `${asset}_out`);
const owned = (row, fields) => fields.reduce((total, field) => total + toUnits(row[field]), 0n);
const BLURT = ["balance", "savings_balance", "reward_blurt_balance", "pending_savings_balance", "escrow_balance"];
const VESTS = ["vesting_shares", "reward_vesting_balance"];

test("every account's books add up to the node's balances, in each format", async () => {
  const chain = await ledgerChain();
  const database = await databaseWith(chain);
  const api = await startApi(database, PARTIAL);
  const get = (query, type = "csv") => fetch(`${api.url}/export.${type}?${new URLSearchParams(query)}`);
  const rowsOf = async (query) => parse(await (await get(query)).text(), { bom: true, columns: true });
  const early = await get({ account: "alice" });
  expect([early.status, await early.text()]).toEqual([503, expect.stringContaining("format=events")]);
  await ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE).build();
  const stale = await fetch(`${(await startApi(database)).url}/export.csv?account=alice`);
  expect([stale.status, await stale.text()]).toEqual([503, expect.stringContaining("ends at block 1774, 2021-07-20")]);
  expect(await rowsOf({ account: "alice", to: "2020-01-01", format: "koinly" })).toEqual([]);
  expect(await rowsOf({ account: "alice", from: "2019-01-01", to: "2020-01-01" })).toMatchObject([
    { timestamp: "2019-12-31T23:59:59Z", balance: "0.000", vesting_shares: "0.000000", blurt_in: "", vests_in: "" },
  ]);
  // However two periods share the chain's start, one of their files brings the opening in.
  for (const seconds of [-1, 0, 1, 2, 60]) {
    const split = formatTime(GENESIS.time + seconds);
    const files = [{ to: split }, { from: split }].map((period) =>
      rowsOf({ account: "alice", format: "koinly", ...period }),
    );
    expect((await Promise.all(files)).flat().filter((row) => row.Description === "opening")).toHaveLength(1);
    const [{ balance, vesting_shares }] = await rowsOf({ account: "alice", to: split });
    const { balances, timestamp } = await api.call("get_balances", { account: "alice", at: split });
    expect(balances).toMatchObject({ balance, vesting_shares });
    expect([balance === "0.000", timestamp < split]).toEqual([seconds < 0, true]);
  }
  const { headers } = await get({ account: "alice", from: "2021-01-01", to: "2021-01-02", counterparty: "bob" });
  expect(["content-disposition", "x-first-block", "x-indexed-block"].map((name) => headers.get(name))).toEqual([
    'attachment; filename="alice-2021-01-01-before-2021-01-02-filtered-ledger.csv"',
    "1",
    String(chain.head),
  ]);

  for (const [account, reported] of Object.entries(chain.stateAt(chain.head).accounts)) {
    const all = await rowsOf({ account });
    expect(all[0]).toMatchObject(nodeFieldsOf(reported));
    const middle = all[all.length >> 1].timestamp;
    const [before, after] = [await rowsOf({ account, to: middle }), await rowsOf({ account, from: middle })];
    for (const rows of [all, after])
      expect([net(rows, "blurt"), net(rows, "vests")]).toEqual([owned(all[0], BLURT), owned(all[0], VESTS)]);
    const opening = after.at(-1);
    expect(opening).toMatchObject({ op_type: "opening", last_row: "true" });
    expect([net(before, "blurt"), net(before, "vests")]).toEqual([owned(opening, BLURT), owned(opening, VESTS)]);
    // A move within the account gains or loses no more than rounding.
    for (const row of all.filter(({ effect }) => effect === "moved_within"))
      expect([-1n, 0n, 1n]).toContain(net([row], "blurt") + worthOf(net([row], "vests"), toUnits(row.vesting_rate)));
  }

  const account = "alice";
  const rows = await rowsOf({ account });
  const [{ timestamp: lastKnown }] = await rowsOf({ account, from: "2999-01-01" });
  expect(Date.parse(lastKnown) / 1000).toBe(chain.header(chain.head).time);
  const koinly = await rowsOf({ account, format: "koinly" });
  const tracking = await rowsOf({ account, format: "cointracking" });
  const rate = toUnits((await api.call("get_balances", { account })).vesting_rate);
  const worth = net(rows, "blurt") + worthOf(net(rows, "vests"), rate);
  expect(sum(koinly, "Received Amount") - sum(koinly, "Sent Amount")).toBe(worth);
  expect(sum(tracking, "Buy Amount") - sum(tracking, "Sell Amount")).toBe(worth);
  expect(koinly.find(({ Description }) => Description.startsWith("transaction_fee")).Label).toBe("cost");
  expect(new Set(koinly.map(({ Label }) => Label))).toEqual(new Set(["", "reward", "cost"]));
  expect(new Set(tracking.map((row) => row["Tx-ID"])).size).toBe(tracking.length);

  // Files that overlap by whole days give a day's witness pay one id, by which CoinTracking drops the second.
  const witness = blocksOf(chain, chain.head)[0].production.producer;
  const payOf = (period) =>
    rowsOf({ account: witness, format: "cointracking", op_types: "producer_reward", ...period });
  const pay = await payOf({});
  const [from, to] = [pay.at(-3).Date.slice(0, 10), pay[2].Date.slice(0, 10)];
  expect(pay.length).toBeGreaterThan(8);
  expect(await payOf({ from, to })).toEqual(pay.slice(3, -2));
  expect(await payOf({ from })).toEqual(pay.slice(0, -2));

  const reply = await get({ account, from: "2000-01-01" }, "xlsx");
  expect(reply.headers.get("content-disposition")).toContain(
    `alice-2000-01-01-before-${formatTime(chain.header(chain.head).time + 1)
      .slice(0, 19)
      .replaceAll(":", "")}.xlsx`,
  );
  const { Ledger: ledger } = await sheetsIn(await reply.bytes());
  const column = (name) => ledger.slice(1).map((cells) => cells[ledger[0].indexOf(name)]);
  expect(column("balance")).toEqual(rows.map(({ balance }) => Number(balance)));
  expect(column("timestamp").map((date) => date.toISOString().slice(0, 19))).toEqual(
    rows.map(({ timestamp }) => timestamp.slice(0, 19)),
  );
  const closingValue =
    net(rows, "blurt") +
    worthOf(net(rows, "vests"), toUnits((await api.call("get_balances", { account })).vesting_rate));
  for (const query of [{}, { from: rows[20].timestamp }, { counterparty: "bob" }]) {
    const { Summary } = await sheetsIn(await (await get({ account, ...query }, "xlsx")).bytes());
    const totals = [1e3, 1e6, 1e3].map((scale, place) => {
      const units = Summary.slice(1).map((cells) => BigInt(Math.round(cells[2 + place] * scale)));
      return [units.pop(), units.reduce((a, b) => a + b)];
    });
    expect(totals).toEqual([net(rows, "blurt"), net(rows, "vests"), closingValue].map((units) => [units, units]));
    expect(Summary.at(-2)[0]).toStartWith("Gain on Blurt Power");
  }
  const { Summary: year } = await sheetsIn(await (await get({ account, to: "2021-01-01" }, "xlsx")).bytes());
  expect(year.at(-1)[1].toISOString()).toStartWith("2020-12-31T23:59:59");

  const { memo } = rows.find((row) => row.op_type === "transfer" && /^\w/.test(row.memo));
  for (const query of [{ op_types: "transfer" }, { op_types: "transfer", format: "events", to: rows[0].timestamp }]) {
    const transfers = await rowsOf({ account, ...query });
    const isReceived = query.format ? (row) => row.role === "receiver" : (row) => row.effect === "moved_in";
    const idsOf = (some) => some.map((row) => `${row.block_num} ${row.block_seq}`);
    for (const [filter, isWanted] of [
      [{ direction: "in" }, isReceived],
      [{ memo }, (row) => row.memo === memo],
    ]) {
      const wanted = transfers.filter(isWanted);
      expect([wanted.length > 0, wanted.length < transfers.length]).toEqual([true, true]);
      expect(idsOf(await rowsOf({ account, ...query, ...filter }))).toEqual(idsOf(wanted));
    }
  }
  expect((await rowsOf({ account, direction: "in" })).map(({ op_type }) => op_type)).not.toContain("opening");

  for (const query of [{}, { format: "events", to: rows[0].timestamp }]) {
    const misspelt = await get({ account: "alcie", ...query });
    expect([misspelt.status, await misspelt.text()]).toEqual([404, expect.stringContaining("check the spelling")]);
  }
  expect((await get({ account, format: "pdf" })).status).toBe(400);
}, 180_000);

test("a ledger of several reads is whole, and the command writes the workbook", async () => {
  const chain = await ledgerChain();
  const database = await databaseWith(chain);
  const ledger = ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE);
  await ledger.build();
  const entries = (await ledger.entries({ account: "alice" })).filter(({ kind }) => kind !== "opening");
  const reader = disposeAfterTest(new Reader(database.reader, { maxConnections: 1, statementTimeoutMs: 5000 }));
  const opened = await exportOf(reader, "alice");
  opened.rowsPerRead = 7;
  const reads = [];
  while (!opened.done) reads.push(await opened.read());
  expect(reads.length).toBe(Math.ceil(entries.length / 7));
  expect(reads.flat().map(({ entry }) => describeEntry(entry, {}))).toEqual([
    ...entries,
    describeEntry(opened.start.opening.entry, {}),
  ]);

  const cwd = temporaryDirectory();
  expect((await runCommand(["export", "alice", "-o", "alice.xlsx"], { ...database.env, ...PARTIAL }, cwd)).code).toBe(
    0,
  );
  expect((await sheetsIn(await Bun.file(`${cwd}/alice.xlsx`).bytes())).Ledger).toHaveLength(entries.length + 2);
});
