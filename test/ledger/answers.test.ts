import { expect, test } from "bun:test";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fromUnits, toUnits } from "../../src/events/amounts.ts";
import { formatTime } from "../../src/events/time.ts";
import { worthOf } from "../../src/ledger/balances.ts";
import { FEE_KINDS, INCOME_KINDS } from "../../src/ledger/entry.ts";
import { FactSource } from "../../src/projections/ledger/fact-source.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { pick, seededRandom } from "../../src/simulator/random.ts";
import { Books } from "../../src/store/ledger/books.ts";
import { clearLedger } from "../../src/store/ledger/state.ts";
import { Session } from "../../src/store/session.ts";
import { blocksOf, databaseWith, fixture, openWriter, recordedChain, startNode } from "../support/chains.ts";
import { createDatabase } from "../support/database.ts";
import { ledgerOf, netOf, nodeFieldsOf } from "../support/ledger.ts";
import { rejection } from "../support/tools.ts";

const chain = await ledgerChain();
const names = Object.keys(chain.stateAt(chain.head).accounts);
const timeOf = (block) => chain.header(block).time;

async function built(last = chain.head) {
  const database = await databaseWith(chain, [[1, last]]);
  const ledger = ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE);
  expect(await ledger.build()).toBeUndefined();
  return { database, ...ledger };
}

const contentsOf = async ({ sql }) => [
  [...(await sql`select * from ledger_pages order by account, page`)],
  [...(await sql`select * from ledger_keys order by key`)],
  [...(await sql`select * from ledger_positions order by account, list, key`)],
  [...(await sql`select * from ledger_blocks order by first_block`)],
];

test("every account's balances are the node's and exact, in each entry and at the blocks asked for", async () => {
  const { ask, entries } = await built();
  const random = seededRandom(1);
  expect(names).toHaveLength(57);
  for (const account of names) {
    const truth = (block) => chain.stateAt(block).accounts[account];
    const items = await entries({ account });
    const closing = items.filter(({ block_num }, index) => block_num > 0 && items[index - 1]?.block_num !== block_num);
    expect(closing.map(({ balances, basis }) => [nodeFieldsOf(balances), basis])).toEqual(
      closing.map(({ block_num }) => [nodeFieldsOf(truth(block_num)), "exact"]),
    );
    const blocks = [0, 1, chain.head, ...Array.from({ length: 12 }, () => Math.floor(random() * chain.head))];
    for (const block of blocks.filter(truth)) {
      const { balances, basis, block_num } = await ask.balances({ account, block });
      expect([account, block_num, nodeFieldsOf(balances), basis]).toEqual([
        account,
        block,
        nodeFieldsOf(truth(block)),
        "exact",
      ]);
    }
  }
});

test("the older recording ends with its node's balances too", async () => {
  const older = await recordedChain();
  const genesisFile = join(mkdtempSync(join(tmpdir(), "genesis-")), "snapshot.json");
  await Bun.write(genesisFile, JSON.stringify({ name: "gina-genesis", balance: 1_234_567, power: 120_000_000_000 }));
  const ledger = ledgerOf(await databaseWith(older), older, startNode(older), genesisFile);
  expect(await ledger.build()).toBeUndefined();
  const accounts = await Bun.file(fixture("accounts.json")).json();
  expect(accounts).toHaveLength(12);
  for (const node of accounts) {
    const { balances, basis } = await ledger.ask.balances({ account: node.name });
    expect([node.name, nodeFieldsOf(balances), basis]).toEqual([node.name, nodeFieldsOf(node), "exact"]);
  }
});

test("the open positions are the node's", async () => {
  const { ask } = await built();
  const node = await Bun.file(fixture("ledger/positions.json")).json();
  const accounts = await Bun.file(fixture("ledger/accounts.json")).json();
  const plain = (value) => {
    if (value.nai) return fromUnits(BigInt(value.amount), { decimals: value.precision });
    return /^\d{4}-.*T[\d:]+$/.test(value) ? `${value}Z` : value;
  };
  for (const { name: account, vesting_withdraw_rate, next_vesting_withdrawal, to_withdraw, withdrawn } of accounts) {
    const ours = await ask.positions({ account });
    for (const [list, theirs, owner] of [
      ["delegations_out", "delegations", "delegator"],
      ["delegations_in", "delegations", "delegatee"],
      ["expiring_delegations", "expiring_delegations", "delegator"],
      ["savings_withdrawals", "savings_withdrawals", "from"],
      ["escrows", "escrows", "from"],
      ["withdraw_routes", "withdraw_routes", "from_account"],
    ]) {
      const fields = Object.keys(ours[list][0] ?? {});
      const rows = (items) => items.map((item) => JSON.stringify(fields.map((field) => plain(item[field])))).sort();
      expect(rows(ours[list])).toEqual(rows(node[theirs].filter((item) => item[owner] === account)));
    }
    const weekly_amount = vesting_withdraw_rate.split(" ")[0];
    const remaining = fromUnits(BigInt(to_withdraw) - BigInt(withdrawn), { decimals: 6 });
    expect(ours.power_down).toEqual(
      Number(weekly_amount) > 0 ? { weekly_amount, next_date: `${next_vesting_withdrawal}Z`, remaining } : null,
    );
  }
});

test("over any period, entries and the series add up to the change of the balances, in pages of any size", async () => {
  const { ask, entries } = await built();
  const random = seededRandom(2);
  const someTime = () => timeOf(1 + Math.floor(random() * (chain.head - 1))) + pick(random, [0, 1, 2, 86_400, -86_400]);
  for (let round = 0; round < 60; round++) {
    const account = pick(random, ["blurt.dao", "initblurt", "initblurt3", pick(random, names), pick(random, names)]);
    const start = someTime();
    const [from, to] = [start, round % 3 ? someTime() : start + 40]
      .map((time) => Math.min(Math.max(time, timeOf(1)), timeOf(chain.head)))
      .sort((a, b) => a - b)
      .map(formatTime);
    const [before, after] = await Promise.all([from, to].map((at) => ask.balances({ account, at })));
    expect(timeOf(after.block_num + 1)).toBeGreaterThanOrEqual(Date.parse(to) / 1000);
    expect(after).toEqual(await ask.balances({ account, block: after.block_num }));
    const items = await entries({ account, from, to });
    expect(netOf(items.map(({ changes }) => changes))).toEqual(netOf([after.balances], [before.balances]));
    expect(await entries({ account, from, to, limit: items.length < 20 ? 1 : 37 })).toEqual(items);
    const days = items
      .filter(({ kind }) => /^(producer|treasury)/.test(kind))
      .map(({ timestamp }) => timestamp.slice(0, 10));
    expect(days).toEqual([...new Set(days)]);

    const { kind, counterparty } = pick(random, items) ?? { kind: "transfer" };
    expect(await entries({ account, from, to, kinds: [kind], counterparty, limit: 40 })).toEqual(
      items.filter((item) => item.kind === kind && (!counterparty || item.counterparty === counterparty)),
    );

    const { series } = await ask.series({ account, from, to, interval: pick(random, ["day", "week", "month"]) });
    if (from === to) continue;
    expect(series.at(-1).balances).toEqual(after.balances);
    const owned = (changes, pattern) =>
      Object.entries(changes).reduce((sum, [field, amount]) => sum + (pattern.test(field) ? toUnits(amount) : 0n), 0n);
    const liquid = ({ changes }) => owned(changes, /^(?!.*vesting)/);
    for (const [index, point] of series.entries()) {
      const within = items.filter(
        ({ timestamp }) => timestamp >= point.start && timestamp < (series[index + 1]?.start ?? to),
      );
      const fees = within.filter((item) => FEE_KINDS.includes(item.kind) && liquid(item) < 0n);
      const income = within.filter((item) => INCOME_KINDS.includes(item.kind) && liquid(item) >= 0n);
      const worth = (item) => liquid(item) + worthOf(owned(item.changes, /vesting/), toUnits(item.vesting_rate));
      expect([
        toUnits(point.fees),
        netOf(Object.entries(point.income).map(([name, { value }]) => ({ [name]: value }))),
      ]).toEqual([
        fees.reduce((sum, item) => sum - liquid(item), 0n),
        netOf(income.map((item) => ({ [item.kind]: fromUnits(worth(item), { decimals: 3 }) }))),
      ]);
    }
  }
});

test("accounts that are dropped from memory while idle, and read again, give the same ledger", async () => {
  const { database } = await built();
  const expected = await contentsOf(database);
  await using session = new Session(database.writer, 0);
  const { blocks } = await new FactSource(session, [], chain.chainId, new AbortController().signal).read({
    first: 1,
    last: chain.head,
  });
  await session.run(async (sql) => {
    await sql`begin`;
    await clearLedger(sql);
    const books = await Books.open(sql);
    const kept = names.map(() => []);
    while (blocks.length > 0) {
      const step = blocks.splice(0, 10);
      await books.load(sql, step);
      for (const [place, name] of names.entries()) kept[place].push(books.peek(name) !== undefined);
      for (const block of step) books.book(block);
      await books.store(sql);
    }
    await sql`commit`;
    expect(kept.filter((steps) => /true,false.*true/.test(steps.join())).length).toBeGreaterThan(5);
  });
  expect(await contentsOf(database)).toEqual(expected);
});

test("any split gives the same ledger, and so does a rebuild after a repair or new rules, without a node", async () => {
  const whole = await built();
  const [database, node, random] = [await createDatabase(), startNode(chain), seededRandom(3)];
  const writer = await openWriter(database, chain);
  for (let first = 1; first <= chain.head; ) {
    const last = Math.min(chain.head, first + pick(random, [0, 1, 255, 256, 400]));
    await writer.write(blocksOf(chain, first, last));
    await ledgerOf(database, chain, node, LEDGER_GENESIS_FILE).build();
    first = last + 1;
  }
  const [expected, offline] = [await contentsOf(whole.database), ledgerOf(database, chain, undefined)];
  for (const upset of [
    () => {},
    () => writer.replace(blocksOf(chain, 900, 910)),
    () => database.sql`update projections set version = 0 where name = 'ledger'`,
  ]) {
    await upset();
    expect(await offline.build()).toBeUndefined();
    expect(await contentsOf(database)).toEqual(expected);
    expect(await offline.entries({ account: "alice" })).toEqual(await whole.entries({ account: "alice" }));
  }
  await writer.replace(blocksOf(chain, 900, 910));
  expect((await rejection(offline.ask.balances({ account: "alice", block: 1 }))).message).toStartWith(
    "history incomplete: the ledger is not built",
  );
});

test("what the ledger has not reached is incomplete, and bad input is named", async () => {
  const { ask, database } = await built(1000);
  await (await openWriter(database, chain)).write(blocksOf(chain, 1001, chain.head));
  const [account, later] = ["alice", formatTime(timeOf(1000) + 60)];
  expect((await ask.balances({ account: " Alice ", block: 1000 })).block_num).toBe(1000);
  for (const [method, request, message] of [
    ["balances", { block: 1001 }, `history incomplete: the ledger ends at block 1000, ${formatTime(timeOf(1000))}`],
    ["balances", { at: later }, "history incomplete"],
    ["balances", {}, "history incomplete"],
    ["page", { to: later }, "history incomplete"],
    ["series", {}, "history incomplete"],
    ["positions", {}, "history incomplete"],
    ["balances", { block: 1, at: later }, "invalid params"],
    ["balances", { block: -1 }, "invalid block"],
    ["balances", { at: "soon" }, "invalid at"],
    ["page", { kinds: ["fee"] }, 'invalid kinds: unknown type "fee"'],
    ["page", { cursor: "x" }, "invalid cursor"],
    ["positions", { cursor: "x" }, "invalid cursor"],
  ])
    expect((await rejection(ask[method]({ account, ...request }))).message).toContain(message);
});
