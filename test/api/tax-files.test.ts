import { expect, test } from "bun:test";
import { parse } from "csv-parse/sync";
import { toUnits } from "../../src/events/amounts.ts";
import { Zone } from "../../src/events/zone.ts";
import { rowOf } from "../../src/exports/ledger-columns.ts";
import { TaxRows } from "../../src/exports/tax-rows.ts";
import { worthOf } from "../../src/ledger/balances.ts";
import { plainEntry } from "../../src/ledger/entry.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { builtLedger, namesOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";

const TERMS = { zone: Zone.UTC };
const units = (amount) => toUnits(amount.split(" ")[0] || null);
const netOf = (row) => units(row["Received Amount"]) - units(row["Sent Amount"]);
const sum = (values) => values.reduce((total, value) => total + value, 0n);

function runningTotals(oldestFirst) {
  let total = 0n;
  return oldestFirst.map((value) => {
    total += value;
    return total;
  });
}

test("every account's files of consecutive periods never go below zero, and end at its worth by the node", async () => {
  const chain = await ledgerChain();
  const api = await startApi((await builtLedger(chain)).database, { WALLET_API_ALLOW_PARTIAL: "true" });
  const get = (query) => fetch(`${api.url}/export.csv?${new URLSearchParams({ format: "koinly", ...query })}`);
  const rowsOf = async (query) => parse(await (await get(query)).text(), { columns: true });
  // The second is the start of a tax year in London, in the middle of a UTC day.
  const [newYear, april] = ["2021-01-01", "2021-04-05T23:00:00Z"];
  const seen = { merged: 0, gains: 0, agents: 0 };
  for (const account of namesOf(chain)) {
    const periods = [{ from: april }, { from: newYear, to: april }, { to: newYear }];
    const rows = (await Promise.all(periods.map((period) => rowsOf({ account, ...period })))).flat();
    const totals = runningTotals(rows.toReversed().map(netOf));
    expect([account, totals.filter((total) => total < 0n)]).toEqual([account, []]);
    const { balances, vesting_rate } = await api.call("get_balances", { account });
    const node = chain.stateAt(chain.irreversible).accounts[account];
    const blurt = [
      node.balance,
      node.savings_balance,
      node.reward_blurt_balance,
      balances.pending_savings_balance,
      balances.escrow_balance,
    ];
    const vests = units(node.vesting_shares) + units(node.reward_vesting_balance);
    expect([account, totals.at(-1) ?? 0n]).toEqual([
      account,
      sum(blurt.map(units)) + worthOf(vests, toUnits(vesting_rate)),
    ]);
    expect(new Set(rows.map(({ TxHash }) => TxHash)).size).toBe(rows.length);
    expect(rows.map(({ Date: date }) => date)).toEqual(
      rows
        .map(({ Date: date }) => date)
        .sort()
        .reverse(),
    );

    const [whole, unmerged] = [await rowsOf({ account }), await rowsOf({ account, merge: "none" })];
    const daily = whole.filter(({ Label, Description }) => Label && !Description.startsWith("change in value"));
    const keys = daily.map(({ Date: date, Label, Description }) =>
      [date.slice(0, 10), Label, /^\w+/.exec(Description)].join(),
    );
    expect([new Set(keys).size, sum(unmerged.map(netOf))]).toEqual([keys.length, sum(whole.map(netOf))]);
    seen.merged += unmerged.length - whole.length;
    seen.gains += whole.filter(
      ({ Date: date, Description }) => date === "2020-12-31 23:59:59" && /^change/.test(Description),
    ).length;
    seen.agents += whole.filter(
      ({ Label, Description }) => Label === "reward" && /^escrow_fee/.test(Description),
    ).length;
  }
  expect(Object.values(seen).map((count) => count > 0)).toEqual([true, true, true]);
  for (const query of [{ merge: "week" }, { merge: "none", format: "ledger" }])
    expect((await get({ account: "alice", ...query })).status).toBe(400);
});

const [RATE, RAISED] = [10n ** 12n, 11n * 10n ** 11n];
const entryAt = (time, kind, changes, more = {}) =>
  rowOf(
    { entry: { ...plainEntry("ann", kind, changes), number: time, time, rate: RATE, basis: "exact", ...more } },
    TERMS,
  );

function taxRowsOf(oldestFirst, closing, merges = true) {
  const valuations = [{ before: closing.entry.time + 1, rate: closing.entry.rate }];
  const rows = new TaxRows({ merges, worth: { closing, valuations } }, TERMS);
  const pieces = [...oldestFirst.toReversed(), entryAt(0, "opening", {})].map((row, place) => {
    rows.add(row);
    return place % 1000 === 999 ? rows.take(false) : [];
  });
  return { early: pieces.flat().length, rows: [...pieces.flat(), ...rows.take(true)].reverse() };
}

test("1,000 powered up, a rate 10% higher, and 1,100 sent end at zero", () => {
  const { rows } = taxRowsOf(
    [
      entryAt(1, "transfer", { balance: 1_000_000n }, { counterparty: "bob" }),
      entryAt(2, "transfer_to_vesting", { balance: -1_000_000n, vesting_shares: 10n ** 9n }),
      entryAt(3, "fill_vesting_withdraw", { balance: 1_100_000n, vesting_shares: -(10n ** 9n) }, { rate: RAISED }),
      entryAt(4, "transfer", { balance: -1_100_000n }, { counterparty: "bob", rate: RAISED }),
    ],
    entryAt(5, "opening", {}, { rate: RAISED }),
  );
  expect(rows.map(({ type, value }) => [type, value])).toEqual([
    ["transfer", 1_000_000n],
    ["income", 100_000n],
    ["transfer", -1_100_000n],
  ]);
});

test.each([true, false])("twin transfers and rewards survive a search for duplicates, merged: %p", (merges) => {
  const twins = (kind, balance) =>
    [0, 1].map((place) => entryAt(1, kind, { balance }, { place, trxId: "a".repeat(40) }));
  const entries = [...twins("transfer", 50_000n), ...twins("author_reward", 2000n)];
  const { rows } = taxRowsOf(entries, entryAt(2, "opening", { balance: 104_000n }), merges);
  const kept = new Map(rows.map(({ time, value, id }) => [[time, value, id].join(), value]));
  expect([kept.size, sum([...kept.values()])]).toEqual([merges ? 3 : 4, 104_000n]);
});

test("a crowded month is given out as it is read, and still adds up", () => {
  const entries = Array.from({ length: 50_000 }, (_, place) =>
    place % 10 === 0
      ? entryAt(1, "transaction_fee", { balance: -1n }, { place })
      : entryAt(1, "transfer", { balance: 1n }, { place }),
  );
  const { early, rows } = taxRowsOf(entries, entryAt(2, "opening", { balance: 40_000n }));
  expect([early > 24_000, sum(rows.map(({ value }) => value))]).toEqual([true, 40_000n]);
});
