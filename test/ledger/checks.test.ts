import { expect, test } from "bun:test";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BLURT, fromUnits, toUnits } from "../../src/events/amounts.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { blocksOf, databaseWith, openWriter, startNode } from "../support/chains.ts";
import { ledgerOf, netOf, nodeFieldsOf } from "../support/ledger.ts";
import { rejection, until } from "../support/tools.ts";

const less = (account, units) => ({
  ...account,
  balance: `${fromUnits(toUnits(account.balance.split(" ")[0]) - units, BLURT)} BLURT`,
});

test("on a chain that stands still, a lasting difference is booked for that account alone, and a passing one is not", async () => {
  const chain = await ledgerChain({ reversibleBlocks: 15, history: "chainbase", pending: false, lag: false });
  const database = await databaseWith(chain, [[1, chain.irreversible]]);
  let readings = 0;
  chain.adjust = (name, account) =>
    name === "alice" ? less(account, 990_000n) : name === "bob" && ++readings === 1 ? less(account, 5n) : account;
  const ledger = ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE);
  ledger.follow();
  const checked = (account) =>
    ledger.ask.balances({ account }).then(
      ({ checked_block }) => checked_block,
      () => null,
    );
  await until(async () => (await checked("alice")) && (await checked("bob")), 50_000);

  const expected = [{ block_num: chain.irreversible, changes: { balance: "-990.000" }, basis: "estimated" }];
  expect(await ledger.entries({ account: "alice", kinds: ["unexplained"] })).toMatchObject(expected);
  expect((await ledger.ask.balances({ account: "bob" })).basis).toBe("exact");
  expect(await ledger.audit()).toMatchObject({
    checked: 57,
    undecided: 0,
    unexplained: [{ account: "alice", changes: { balance: -990_000n } }],
  });
  const before = await ledger.entries({ account: "alice" });
  await database.sql`update projections set rewind_to = 0, epoch = epoch + 1 where name = 'ledger'`;
  await until(() => checked("alice"));
  expect(await ledger.entries({ account: "alice" })).toEqual(before);
}, 90_000);

test("on a moving chain, each reading is compared at its own head, and figures before the last agreeing check stay exact", async () => {
  const chain = await ledgerChain({
    head: 1700,
    reversibleBlocks: 3,
    history: "chainbase",
    pending: false,
    lag: false,
  });
  const database = await databaseWith(chain, [[1, chain.irreversible]]);
  const [ledger, writer] = [
    ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE),
    await openWriter(database, chain),
  ];
  await ledger.build();
  await ledger.audit();
  chain.adjust = (name, account) => (name === "alice" ? less(account, -7n) : account);
  ledger.follow();
  await until(async () => {
    await Bun.sleep(700);
    chain.head += 1;
    await writer.write(blocksOf(chain, chain.irreversible, chain.irreversible));
    return (await ledger.entries({ account: "alice", kinds: ["unexplained"] })).length > 0;
  }, 50_000);
  const basisAt = async (block) => (await ledger.ask.balances({ account: "alice", block })).basis;
  expect([await basisAt(1697), await basisAt(1698)]).toEqual(["exact", "estimated"]);
  expect((await ledger.audit()).unexplained).toEqual([{ account: "alice", changes: { balance: 7n } }]);
}, 90_000);

test("without the genesis file, balances wait for a check, and are then the node's back to hardfork 4", async () => {
  const chain = await ledgerChain();
  const ledger = ledgerOf(await databaseWith(chain), chain, startNode(chain));
  await ledger.build();
  for (const account of ["dormant", "alice", "nobody"])
    expect((await rejection(ledger.ask.balances({ account }))).message).toBe("history incomplete");
  expect(ledger.logged(/estimated from block 1: no genesis file/)).toHaveLength(1);
  await ledger.audit();
  expect((await ledger.ask.balances({ account: "nobody" })).balances.balance).toBe("0.000");
  for (const [account, node] of Object.entries(chain.stateAt(chain.head).accounts)) {
    const { balances, basis, checked_block } = await ledger.ask.balances({ account });
    expect([nodeFieldsOf(balances), basis, checked_block]).toEqual([nodeFieldsOf(node), "estimated", chain.head]);
    if (!chain.stateAt(0).accounts[account]) continue;
    const poweredUp = netOf(
      (await ledger.entries({ account, kinds: ["transfer_to_vesting"] })).map(({ changes }) => changes),
    );
    for (const block of [885, 1100, 1500]) {
      const { vesting_shares: ours, ...rest } = nodeFieldsOf((await ledger.ask.balances({ account, block })).balances);
      const { vesting_shares: theirs, ...expected } = nodeFieldsOf(chain.stateAt(block).accounts[account]);
      expect([account, block, rest]).toEqual([account, block, expected]);
      expect(Math.abs(ours - theirs)).toBeLessThanOrEqual(Number(poweredUp.vesting_shares ?? 0n) * 1e-6 * 1e-5);
    }
  }
  expect(await ledger.entries({ account: "dormant", kinds: ["opening"] })).toMatchObject([
    { block_num: 0, changes: { balance: "78714.409", vesting_shares: "1169998.995000" } },
  ]);
});

test("a genesis file that is cut short or of another chain is refused, and the right one is then taken", async () => {
  const chain = await ledgerChain();
  const [database, node] = [await databaseWith(chain), startNode(chain)];
  const whole = await Bun.file(LEDGER_GENESIS_FILE).text();
  const lines = whole.trimEnd().split("\n");
  const path = join(mkdtempSync(join(tmpdir(), "genesis-")), "snapshot.json");
  expect((await ledgerOf(database, chain, node, path).build()).reason).toMatch(/cannot be read/);
  for (const [text, cause] of [
    [whole.slice(0, -30), /line 15 is not whole JSON.*cut short/],
    ["", /no account.*cut short/],
    [lines.slice(0, -1).join("\n"), /cut short or of another chain/],
    [lines.filter((line) => !line.includes('"no-power"')).join("\n"), /lacks the account no-power/],
    [whole.replace('"power":2986286880', '"power":29862868800'), /another chain/],
    [whole.replace('"balance":354118537', '"balance":999354118537'), /first supply/],
    [`${whole}${lines[0]}`, /"alice" twice/],
  ]) {
    await Bun.write(path, text);
    const ledger = ledgerOf(database, chain, node, path);
    expect((await ledger.build()).reason).toMatch(cause);
    expect((await rejection(ledger.ask.balances({ account: "alice", block: 1 }))).message).toBe("history incomplete");
  }
  await Bun.write(path, `\ufeff${whole.replaceAll("\n", "\r\n")}`);
  const ledger = ledgerOf(database, chain, node, path);
  expect(await ledger.build()).toBeUndefined();
  expect((await ledger.ask.balances({ account: "alice" })).basis).toBe("exact");
});

test("an account that differs by another amount at every reading is estimated, until a check agrees", async () => {
  const chain = await ledgerChain({ head: 300 });
  const ledger = ledgerOf(await databaseWith(chain), chain, startNode(chain), LEDGER_GENESIS_FILE);
  await ledger.build();
  let drift = 0n;
  chain.adjust = (name, account) => (name === "alice" ? less(account, --drift) : account);
  expect(await ledger.audit()).toMatchObject({ undecided: 1, unexplained: [] });
  expect((await ledger.ask.balances({ account: "alice" })).basis).toBe("estimated");
  chain.adjust = (_, account) => account;
  await ledger.audit();
  expect((await ledger.ask.balances({ account: "alice" })).basis).toBe("exact");
});

test("a genesis file that comes later leaves nothing of the estimates", async () => {
  const chain = await ledgerChain({
    head: 430,
    reversibleBlocks: 15,
    history: "chainbase",
    pending: false,
    lag: false,
  });
  const [database, node] = [await databaseWith(chain, [[1, 415]]), startNode(chain)];
  const without = ledgerOf(database, chain, node);
  await without.build();
  await without.audit();
  const ledger = ledgerOf(database, chain, node, LEDGER_GENESIS_FILE);
  await ledger.build();
  expect(await ledger.audit()).toMatchObject({ undecided: 0, unexplained: [] });
});
