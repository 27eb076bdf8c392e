import { expect, test } from "bun:test";
import { toUnits } from "../../src/events/amounts.ts";
import { RANKINGS } from "../../src/ledger/balances.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { blockOfEdition, EARLIER_BLOCKS, readEditions } from "../../src/store/balances/editions.ts";
import { databaseWith, startNode } from "../support/chains.ts";
import { builtLedger, ledgerOf, namesOf, nodeFieldsOf, reporting } from "../support/ledger.ts";
import { until } from "../support/tools.ts";

async function ranked({ ask }, request, start = null) {
  const items = [];
  let cursor = start;
  do {
    const page = await ask.topAccounts({ ...request, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

async function inView({ reader }) {
  const rows = await reader.read((sql) => sql`select * from wallet_balances`);
  return Object.fromEntries(rows.map((row) => [row.account, nodeFieldsOf(row)]));
}

const atNode = (chain) =>
  Object.fromEntries(
    Object.entries(chain.stateAt(chain.irreversible).accounts).map(([name, held]) => [name, nodeFieldsOf(held)]),
  );

// At the first, most accounts are still as the genesis file has them.
test.each([30, 1774])(
  "at block %d, each ranking and the view have the node's balances, in pages of any size",
  async (head) => {
    const chain = await ledgerChain({ head });
    const ledger = await builtLedger(chain);
    await expect(ledger.ask.topAccounts({})).rejects.toThrow("history incomplete: the accounts are not ranked yet");
    expect(await inView(ledger)).toEqual({});
    await ledger.rank();
    const node = atNode(chain);
    expect(await inView(ledger)).toEqual(node);
    for (const by of RANKINGS.slice(1)) {
      const size = (name) => toUnits(node[name][by]);
      const expected = namesOf(chain)
        .filter(size)
        .sort()
        .sort((a, b) => Number(size(b) - size(a)));
      const items = await ranked(ledger, { by, limit: 3 });
      expect([by, items.map(({ account, balances }) => [account, nodeFieldsOf(balances)])]).toEqual([
        by,
        expected.map((name) => [name, node[name]]),
      ]);
    }
    const owned = await ledger.database
      .sql`select account, owned from wallet_balances where owned > 0 order by owned desc, account`.values();
    for (const limit of [1, 7, 200])
      expect((await ranked(ledger, { limit })).map((item) => [item.account, item.owned])).toEqual([...owned]);
    const { next_cursor: cursor } = await ledger.ask.topAccounts({ limit: 1 });
    await expect(ledger.ask.topAccounts({ by: "balance", cursor })).rejects.toThrow("invalid cursor");
    await expect(ledger.ask.topAccounts({ by: "wealth" })).rejects.toThrow("invalid by: expected one of owned");
  },
);

test("accounts with equal balances come by name, each once", async () => {
  const ledger = await builtLedger(await ledgerChain({ head: 30 }));
  const { sql } = ledger.database;
  await sql`insert into ledger_genesis select 'twin-' || n, 1000 * (n % 3), 1000 * (2 - n % 3) + n % 2 from generate_series(1, 60) n`;
  await ledger.rank();
  for (const by of ["owned", "balance", "vesting_shares"]) {
    const size = by === "owned" ? sql`owned, balance + vesting_shares * vesting_rate` : sql`0, ${sql(by)}`;
    const expected =
      await sql`select account, ${size} from wallet_balances where account like 'twin-%' and ${sql(by)} > 0 order by 3 desc, 1`.values();
    const names = (await ranked(ledger, { by, limit: 4 })).map(({ account }) => account);
    expect(names.filter((name) => name.startsWith("twin-"))).toEqual(expected.map(([name]) => name));
  }
});

test("what a check finds, withdraws or forgets is followed", async () => {
  const chain = await ledgerChain();
  const ledger = await builtLedger(chain);
  await ledger.rank();
  for (const scope of ["all", "anew"]) {
    chain.adjust = reporting({ yuri: 10n ** 13n });
    await ledger.audit();
    await ledger.rank();
    expect((await ledger.ask.topAccounts({})).items[0]).toMatchObject({ account: "yuri", basis: "estimated" });
    chain.adjust = reporting({});
    await ledger.audit(scope);
    await ledger.rank();
    expect(await inView(ledger)).toEqual(atNode(chain));
  }
});

test("a check between two pages neither hides nor repeats an account, and forgetting all checks ends the cursor", async () => {
  const chain = await ledgerChain();
  const ledger = await builtLedger(chain);
  await ledger.rank();
  const names = (items) => items.map(({ account }) => account);
  let cursor = null;
  for (const reported of [{ yuri: 10n ** 13n }, {}]) {
    const [whole, first] = [await ranked(ledger, { limit: 200 }), await ledger.ask.topAccounts({ limit: 1 })];
    cursor = first.next_cursor;
    chain.adjust = reporting(reported);
    await ledger.audit();
    await ledger.rank();
    expect(names(await ranked(ledger, { limit: 200 }))).not.toEqual(names(whole));
    expect(names([...first.items, ...(await ranked(ledger, { limit: 9 }, cursor))])).toEqual(names(whole));
  }
  await ledger.audit("anew");
  await ledger.rank();
  await expect(ledger.ask.topAccounts({ cursor })).rejects.toThrow("its ranking is kept no longer");
});

test("without the genesis file, no account is ranked until all are known", async () => {
  const chain = await ledgerChain();
  const ledger = await builtLedger(chain, { genesisFile: false });
  await ledger.rank();
  await expect(ledger.ask.topAccounts({})).rejects.toThrow("not every account is known");
  await ledger.audit();
  await ledger.rank();
  expect(await inView(ledger)).toEqual(atNode(chain));
  expect((await ledger.ask.topAccounts({ limit: 5 })).items).toHaveLength(5);
});

test("a running ledger keeps them up by itself", async () => {
  const chain = await ledgerChain({ head: 900 });
  const ledger = ledgerOf(
    await databaseWith(chain, [[1, chain.irreversible]]),
    chain,
    startNode(chain),
    chain.genesisFile,
  );
  await ledger.build();
  await ledger.rank();
  await (await ledger.live())(1000, undefined, 20);
  await until(async () => (await ledger.ask.topAccounts({})).block_num === chain.irreversible, 20_000);
  expect(await inView(ledger)).toEqual(atNode(chain));
});

test("pages read while the chain goes on are all of the first page's block, until its cursor is an hour old", async () => {
  const chain = await ledgerChain({ head: 30 });
  const ledger = await builtLedger(chain);
  await ledger.rank();
  const [live, start] = [await ledger.live(), chain.irreversible];
  const [first, whole] = [{}, {}];
  for (const by of RANKINGS) {
    first[by] = await ledger.ask.topAccounts({ by, limit: 1 });
    whole[by] = await ranked(ledger, { by, limit: 200 });
  }
  const isRanked = async () => blockOfEdition((await readEditions(ledger.database.sql)).newest) === chain.irreversible;
  const rest = (by) => ranked(ledger, { by, limit: 3 }, first[by].next_cursor);
  for (const head of [200, 700, 1100]) {
    await live(head, undefined, 1000);
    await until(isRanked, 20_000);
    for (const by of RANKINGS.filter((one) => first[one].next_cursor))
      expect([by, ...first[by].items, ...(await rest(by))]).toEqual([by, ...whole[by]]);
  }
  const names = (items) => items.map(({ account }) => account);
  expect(names(await ranked(ledger, { limit: 200 }))).not.toEqual(names(whole.owned));
  await live(start + EARLIER_BLOCKS + 60, undefined, 1000);
  await until(isRanked, 20_000);
  await expect(rest("owned")).rejects.toThrow("invalid cursor: its ranking is kept no longer");
});
