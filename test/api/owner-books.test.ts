import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { toUnits } from "../../src/events/amounts.ts";
import { worthOf } from "../../src/ledger/balances.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { storePrices } from "../../src/store/prices.ts";
import { runCommand } from "../support/commands.ts";
import { builtLedger, namesOf, netOf, nodeFieldsOf } from "../support/ledger.ts";
import { dayOf, pricedBooks, priceOn, sum } from "../support/priced-books.ts";
import { startApi } from "../support/services.ts";
import { sheetsIn } from "../support/spreadsheets.ts";

const chain = await ledgerChain();
const names = namesOf(chain);
const OWNED = ["alice", "carol", "yuri"];
const units = (amount) => toUnits(amount.split(" ")[0] || null);

function lastBlockBefore(time) {
  let block = chain.irreversible;
  while (block > 0 && chain.header(block).time * 1000 >= Date.parse(time)) block--;
  return block;
}

const heldByNode = (accounts, block) =>
  netOf(accounts.flatMap((name) => chain.stateAt(block).accounts[name] ?? []).map(nodeFieldsOf));
const held = (balances) => netOf([nodeFieldsOf(balances)]);

test.each([
  [
    "a UK tax year",
    "Europe/London",
    "2020-04-06",
    "2021-04-06",
    "2020-04-05T23:00:00Z",
    "2021-04-05T23:00:00Z",
    "2021-04-05",
  ],
  [
    "a German one",
    "Europe/Berlin",
    "2020-01-01",
    "2021-01-01",
    "2019-12-31T23:00:00Z",
    "2020-12-31T23:00:00Z",
    "2020-12-31",
  ],
  [
    "a winter in New York",
    "America/New_York",
    "2020-10-20",
    "2021-03-20",
    "2020-10-20T04:00:00Z",
    "2021-03-20T04:00:00Z",
    "2021-03-19",
  ],
])(
  "%s of three accounts opens, runs and closes as the node had it",
  async (_, timezone, from, to, start, end, lastDay) => {
    const { api, rowsOf, get } = await pricedBooks(chain);
    const owner = { accounts: OWNED, timezone, currency: "eur" };
    const closing = await api.call("get_balances", { ...owner, at: to });
    expect(closing).toMatchObject({
      account: OWNED.join(),
      timezone,
      currency: "EUR",
      block_num: lastBlockBefore(end),
    });
    expect(held(closing.balances)).toEqual(heldByNode(OWNED, closing.block_num));
    for (const { account, balances } of closing.accounts)
      expect(held(balances)).toEqual(heldByNode([account], closing.block_num));
    expect(Number(closing.price)).toBe(priceOn(lastDay));

    const { series, ...answer } = await api.call("get_balance_series", { ...owner, from, to });
    expect(answer).toMatchObject({ from: start, to: end, days_without_price: [] });
    const clock = new Intl.DateTimeFormat("en-GB", { timeZone: timezone, timeStyle: "medium" });
    expect(new Set(series.map((point) => clock.format(Date.parse(point.start))))).toEqual(new Set(["00:00:00"]));
    for (const [place, { balances }] of series.entries())
      expect(held(balances)).toEqual(heldByNode(OWNED, lastBlockBefore(series[place + 1]?.start ?? end)));
    expect(series.at(-1).fiat_value).toBe(closing.fiat_value);

    const query = { ...owner, from, to };
    const rows = await rowsOf(query);
    expect(rows.filter(({ op_type }) => op_type === "opening")).toEqual([rows.at(-1)]);
    expect(held(rows.at(-1))).toEqual(heldByNode(OWNED, lastBlockBefore(start)));
    expect(held(rows[0])).toEqual(held(closing.balances));
    if (from > "2020-07-04")
      expect(rows.at(-1).fiat_value).toBe((await api.call("get_balances", { ...owner, at: from })).fiat_value);
    for (const row of rows.slice(0, -1))
      expect(Number(row.fiat_value)).toBeCloseTo(row.value_blurt * priceOn(row.timestamp), 7);
    const fiatOf = (effect) => sum(rows.filter((row) => row.effect === effect).map((row) => Number(row.fiat_value)));
    for (const interval of ["day", "month"]) {
      const points = (await api.call("get_balance_series", { ...query, interval })).series;
      expect(
        sum(points.flatMap(({ income }) => Object.values(income).map((one) => Number(one.fiat_value)))),
      ).toBeCloseTo(fiatOf("earned"), 5);
      expect(sum(points.map((point) => -point.fees_fiat_value))).toBeCloseTo(fiatOf("fee"), 5);
    }

    const { Summary, Ledger } = await sheetsIn(await (await get({ ...query, format: "xlsx" })).bytes());
    const last = Summary.findIndex(([item]) => item === "Closing balance");
    expect(Summary[last][1]).toEqual(new Date(`${lastDay}T23:59:59Z`));
    expect(Summary[last][6]).toBe(Number(closing.fiat_value));
    for (const column of [2, 3, 4, 6])
      expect(sum(Summary.slice(1, last).map((row) => row[column]))).toBeCloseTo(Summary[last][column], 4);
    expect(Summary[1].slice(7)).toEqual([
      "alice, carol, yuri",
      expect.stringMatching(`.* to ${lastDay} 23:59:59$`),
      timezone,
      "EUR",
      "none",
    ]);
    expect(Ledger[1][0].toISOString().slice(11, 19)).toBe(clock.format(Date.parse(rows[0].timestamp)));
  },
);

test("all accounts as one owner: each entry comes once, in pages of any size, with the node's total after each block", async () => {
  const { entries, ask } = await builtLedger(chain);
  const merged = await entries({ accounts: names, limit: 211 });
  const each = (await Promise.all(names.map((account) => entries({ account })))).flat();
  expect(merged.map(({ id }) => id).sort()).toEqual(each.map(({ id }) => id).sort());
  const newestOfBlock = merged.filter((entry, place) => entry.block_num !== merged[place - 1]?.block_num);
  for (const { block_num, balances } of newestOfBlock)
    expect([block_num, held(balances)]).toEqual([block_num, heldByNode(names, block_num)]);
  const period = { from: merged[60].timestamp, to: merged[10].timestamp };
  expect(await entries({ accounts: names, ...period, limit: 1 })).toEqual(
    await entries({ accounts: names, ...period }),
  );
  const kinds = ["transfer"];
  expect(await entries({ accounts: names, kinds })).toEqual(merged.filter(({ kind }) => kind === "transfer"));
  expect(await entries({ accounts: names, kinds, direction: "in" })).toEqual([]);
  const { next_cursor: cursor } = await ask.page({ accounts: OWNED, limit: 3 });
  await expect(ask.page({ accounts: [...OWNED, "zed"], cursor })).rejects.toThrow("invalid cursor");
});

test("every kind of payment between an owner's accounts is a move within on both sides, and only its fee is in a tax file", async () => {
  const { rowsOf, api } = await pricedBooks(chain);
  const rows = await rowsOf({ accounts: names });
  const within = rows.filter(
    ({ effect, counterparty, account }) => effect === "moved_within" && counterparty && counterparty !== account,
  );
  expect(new Set(within.map(({ op_type }) => op_type))).toEqual(
    new Set([
      "transfer",
      "transfer_to_savings",
      "transfer_to_vesting",
      "fill_transfer_from_savings",
      "fill_vesting_withdraw",
      "escrow_release",
      "escrow_transfer",
      "escrow_refund",
      "transfer_from_savings",
      "cancel_transfer_from_savings",
    ]),
  );
  const worth = (row) => row.blurt_in - row.blurt_out + (row.vests_in - row.vests_out) * row.vesting_rate;
  for (const block of Map.groupBy(within, (row) => row.block_num).values())
    expect(sum(block.map(worth))).toBeCloseTo(0, 1);

  const tax = await rowsOf({ accounts: OWNED, format: "koinly", currency: "EUR", merge: "none" });
  const own = (await rowsOf({ accounts: OWNED })).filter(
    ({ op_type, effect }) => op_type === "transfer" && effect === "moved_within",
  );
  const paid = own.findLast(
    ({ timestamp, account, counterparty }) => timestamp > "2021-03" && account !== counterparty,
  );
  expect(new Set(tax.filter(({ Description }) => Description.includes(paid.trx_id)).map(({ Label }) => Label))).toEqual(
    new Set(["cost"]),
  );
  const { balances, vesting_rate } = await api.call("get_balances", { accounts: OWNED });
  const all = (pattern) =>
    Object.keys(balances)
      .filter((field) => pattern.test(field))
      .reduce((total, field) => total + units(balances[field]), 0n);
  expect(tax.reduce((total, row) => total + units(row["Received Amount"]) - units(row["Sent Amount"]), 0n)).toBe(
    all(/^(?!reward_vesting).*balance$/) + worthOf(all(/^(reward_)?vesting/), toUnits(vesting_rate)),
  );
  for (const row of tax) {
    expect(row["Net Worth Currency"]).toBe("EUR");
    expect(Number(row["Net Worth Amount"])).toBeCloseTo(
      (row["Received Amount"] || row["Sent Amount"]) * priceOn(`${row.Date}Z`),
      7,
    );
  }
});

test("a day without a price gives null and is named, and an import shows at once", async () => {
  const { entries } = await builtLedger(chain);
  const day = (await entries({ account: "alice", kinds: ["transaction_fee"] }))[60].timestamp.slice(0, 10);
  const { api, rowsOf, get, database } = await pricedBooks(chain, [day]);
  const query = { account: "alice", currency: "EUR", from: day, to: `${day}T23:59:59Z` };
  for (let asked = 0; asked < 3; asked++)
    expect((await api.call("get_ledger", query)).items[0]).toMatchObject({ price: null, fiat_value: null });
  expect(await api.call("get_balance_series", { ...query, interval: "month" })).toMatchObject({
    series: [{ fiat_value: null, fees_fiat_value: null }],
    days_without_price: [day],
  });
  expect(new Set((await rowsOf(query)).slice(0, -1).map(({ fiat_value }) => fiat_value))).toEqual(new Set([""]));
  const { Summary } = await sheetsIn(await (await get({ ...query, format: "xlsx" })).bytes());
  expect(Summary[1][Summary[0].indexOf("days without a price")]).toBe(day);
  expect(await (await get({ ...query, currency: "usd" })).text()).toBe(
    "invalid currency: no prices are stored for USD, only for EUR\n",
  );
  await storePrices(database.sql, "EUR", new Map([[dayOf(day), "2"]]));
  await Bun.sleep(50);
  expect((await api.call("get_ledger", query)).items[0].price).toBe("2");
  expect((await api.call("get_currencies", {})).items).toEqual([
    { currency: "EUR", first_day: "2020-05-18", last_day: "2023-08-30", made_up: false },
  ]);
});

test("trx_id finds what each transaction did, one with only a fee too, and exists tells a name from an account", async () => {
  const { entries, ask } = await builtLedger(chain);
  for (const owner of [{ account: "alice" }, { accounts: ["alice", "null"] }]) {
    const signed = Map.groupBy(
      (await entries(owner)).filter(({ trx_id }) => trx_id),
      ({ trx_id }) => trx_id,
    );
    const some = [...signed].filter((_, place) => place % Math.ceil(signed.size / 25) === 0);
    expect(some.some(([, own]) => own.every(({ kind }) => kind === "transaction_fee"))).toBe(true);
    for (const [id, own] of some)
      expect(await entries({ ...owner, trx_id: ` ${id.toUpperCase()}`, limit: 1 })).toEqual(own);
    expect(await entries({ ...owner, trx_id: "f".repeat(40) })).toEqual([]);
  }
  await expect(ask.page({ account: "alice", trx_id: "abc" })).rejects.toThrow("invalid trx_id: expected 40 hex digits");
  const { accounts, exists } = await ask.balances({ accounts: [...names, "nobody"] });
  expect([exists, accounts.filter((one) => !one.exists).map(({ account }) => account)]).toEqual([false, ["nobody"]]);
});

test("REST, the command and the client give the same books, also over a period that the client must split", async () => {
  const { api, database, get } = await pricedBooks(chain, ["2021-02-02"]);
  const query = { accounts: OWNED, timezone: "Europe/London", currency: "EUR", from: "2020-09-10", to: "2021-04-06" };
  const series = await api.call("get_balance_series", { ...query, interval: "week" });
  const rest = await (
    await fetch(`${api.url}/v2/wallet/balance-series?${new URLSearchParams({ ...query, interval: "week" })}`)
  ).json();
  expect(rest.series.map(({ fiatValue }) => fiatValue ?? null)).toEqual(
    series.series.map(({ fiat_value }) => fiat_value),
  );
  const client = new WalletHistoryClient({
    indexerUrl: (await startApi(database, { WALLET_API_MAX_RANGE_DAYS: "30" })).url,
  });
  expect(await client.getBalanceSeries({ ...query, interval: "week" })).toEqual({ ...series, source: "indexer" });
  const { items } = await api.call("get_ledger", { ...query, limit: 200 });
  expect((await Array.fromAsync(client.ledger(query))).slice(0, 200)).toEqual(items);
  const flags = Object.entries(query).flatMap(([name, value]) => [`--${name}`, String(value).replaceAll(",", ", ")]);
  const file = await get(query);
  expect(file.headers.get("content-disposition")).toContain("alice+carol+yuri-2020-09-10-before-2021-04-06-ledger.csv");
  expect((await runCommand(["export", ...flags], database.env)).stdout.replace("\uFEFF", "")).toBe(
    (await file.text()).replace("\uFEFF", ""),
  );
  for (const [params, message] of [
    [{ account: "alice", accounts: OWNED }, "not both"],
    [{ account: "alice,bob" }, "give several as accounts"],
    [{ accounts: Array(101).fill("alice") }, "1 to 100 names"],
    [{ accounts: ["alice", "no name"] }, "accounts[1]"],
  ])
    await expect(client.getBalances(params)).rejects.toThrow(message);
});
