import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { ledgerHeight } from "../../src/store/ledger/state.ts";
import { blocksOf, databaseWith, openWriter, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { builtLedger, ledgerOf } from "../support/ledger.ts";
import { rejection, until } from "../support/tools.ts";

const whole = await Bun.file(LEDGER_GENESIS_FILE).text();
const lines = whole.trimEnd().split("\n");
const without = (name) => lines.filter((line) => !line.includes(`"${name}"`)).join("\n");
const BAD_FILES = [
  [whole.slice(0, -30), /line 15 is not whole JSON.*cut short/],
  ["", /no account.*cut short/],
  [lines.slice(0, -1).join("\n"), /cut short or of another chain/],
  [without("no-power"), /lacks the account no-power/],
  [whole.replace('"power":2986286880', '"power":29862868800'), /another chain/],
  [whole.replace('"balance":354118537', '"balance":999354118537'), /first supply/],
  [`${whole}${lines[0]}`, /"alice" twice/],
];

async function fileWith(text) {
  const path = join(temporaryDirectory(), "snapshot.json");
  await Bun.write(path, text);
  return path;
}

test("a genesis file that is cut short or of another chain is refused, and the right one is then taken", async () => {
  const chain = await ledgerChain();
  const [database, node] = [await databaseWith(chain), startNode(chain)];
  expect((await ledgerOf(database, chain, node, join(temporaryDirectory(), "none")).build()).reason).toMatch(
    /cannot be read/,
  );
  for (const [text, cause] of BAD_FILES) {
    const ledger = ledgerOf(database, chain, node, await fileWith(text));
    expect((await ledger.build()).reason).toMatch(cause);
    expect((await rejection(ledger.ask.balances({ account: "alice", block: 1 }))).message).toStartWith(
      "history incomplete",
    );
  }
  const ledger = ledgerOf(database, chain, node, await fileWith(`\ufeff${whole.replaceAll("\n", "\r\n")}`));
  expect(await ledger.build()).toBeUndefined();
  expect((await ledger.ask.balances({ account: "alice" })).basis).toBe("exact");
});

test("a refused file changes nothing of a stored one, and the indexer goes on", async () => {
  const chain = await ledgerChain({ head: 1100 });
  const { database, node, audit } = await builtLedger(chain);
  await audit();
  const stored = async () => [
    ...(await database.sql`select * from ledger_genesis order by name`),
    ...(await database.sql`select * from ledger_state, projections, check_state order by name`),
  ];
  const before = await stored();
  for (const [text, cause] of BAD_FILES)
    expect((await ledgerOf(database, chain, node, await fileWith(text)).build()).reason).toMatch(cause);
  expect(await stored()).toEqual(before);

  const following = ledgerOf(database, chain, node, await fileWith(without("dormant")));
  following.follow();
  chain.head += 5;
  await (await openWriter(database, chain)).write(blocksOf(chain, 1101));
  await until(
    async () =>
      (await ledgerHeight(database.sql)) === chain.head && following.logged(/refused.*the stored one stays/).length,
  );
  expect((await following.ask.balances({ account: "dormant" })).balances.balance).toBe("78714.409");
});

test("a file that lacks a holder whom no block shows is refused by the node's accounts, or by the stored file", async () => {
  const chain = await ledgerChain({ head: 100 });
  const [database, node, cut] = [await databaseWith(chain), startNode(chain), await fileWith(without("dormant"))];
  const refusalBy = async (asked) => (await ledgerOf(database, chain, asked, cut).build()).reason;
  expect(await refusalBy(node)).toMatch(/lacks the account "dormant", which the node has had from the start/);
  await ledgerOf(database, chain, node, LEDGER_GENESIS_FILE).build();
  expect(await refusalBy(undefined)).toMatch(/the stored file has 1 more/);
});

test("a file that a later block refutes is dropped, and then refused", async () => {
  const chain = await ledgerChain();
  const database = await databaseWith(chain, [[1, 1]]);
  const path = await fileWith(without("no-power"));
  expect(await ledgerOf(database, chain, undefined, path).build()).toBeUndefined();
  await (await openWriter(database, chain)).write(blocksOf(chain, 2));
  const ledger = ledgerOf(database, chain, startNode(chain), path);
  expect((await ledger.build()).reason).toMatch(/lacks the account no-power/);
  expect(await ledgerHeight(database.sql)).toBe(0);
});

test("once it is stored, the file may be deleted while the setting stays", async () => {
  const chain = await ledgerChain({ head: 200 });
  const genesisFile = await fileWith(whole);
  const { database, node } = await builtLedger(chain, { genesisFile });
  rmSync(genesisFile);
  chain.head = 300;
  await (await openWriter(database, chain)).write(blocksOf(chain, 201));
  const ledger = ledgerOf(database, chain, node, genesisFile);
  expect(await ledger.build()).toBeUndefined();
  expect([await ledger.ask.balances({ account: "alice" }), ledger.lines]).toMatchObject([
    { block_num: 300, basis: "exact" },
    [{ level: 30 }],
  ]);
});

test("a genesis file that comes later leaves nothing of the estimates", async () => {
  const chain = await ledgerChain({ head: 900 });
  const { database, node, audit } = await builtLedger(chain, { genesisFile: null });
  await audit();
  const ledger = ledgerOf(database, chain, node, LEDGER_GENESIS_FILE);
  await ledger.build();
  expect(await ledger.ask.balances({ account: "alice" })).toMatchObject({ basis: "exact", checked_block: null });
  expect(await ledger.audit()).toMatchObject({ undecided: [], unexplained: [] });
});
