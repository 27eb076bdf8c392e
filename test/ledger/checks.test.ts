import { expect, test } from "bun:test";
import { Schedule } from "../../src/checks/follow.ts";
import { bookkeepingChain } from "../../src/simulator/bookkeeping-chain.ts";
import { everyNth, httpStatus } from "../../src/simulator/faults.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { blocksOf, laterChain, openWriter } from "../support/chains.ts";
import { figuresOf, firstOf } from "../support/figures.ts";
import { builtLedger, namesOf, netOf, nodeFieldsOf, reporting, unexplainedAccounts } from "../support/ledger.ts";
import { rejection } from "../support/tools.ts";

const botChain = (options) =>
  bookkeepingChain({ seed: 2, fromGenesis: true, head: 100, reversibleBlocks: 20, bot: "bob", ...options });
const unexplainedOf = (ledger, account) => ledger.entries({ account, kinds: ["unexplained"] });
const expectNoneUnexplained = async ({ database }) => expect(await unexplainedAccounts(database)).toEqual([]);

async function expectAllChecked(ledger, names, after, basis = "exact") {
  for (const account of names) {
    const answer = await ledger.ask.balances({ account });
    expect([account, answer.basis, answer.checked_block > after]).toEqual([account, basis, true]);
  }
}

test.each([
  ["a bot's pending fee and a backend that sometimes lags", {}],
  ["a backend that is always 30 blocks behind", { lag: { share: 1 } }],
  ["a node that answers one request in 11 with 429", {}, everyNth(11, httpStatus(429))],
])("%s: every account is checked, and nothing is found", async (_, options, misbehaviour = undefined) => {
  const chain = await botChain(options);
  const ledger = await builtLedger(chain, { misbehaviour });
  await (await ledger.live())(200, () => expectNoneUnexplained(ledger));
  await expectAllChecked(ledger, namesOf(chain), 120);
});

test("the recording stays exact while it is replayed live", async () => {
  const chain = await ledgerChain({ head: 1400, reversibleBlocks: 20 });
  const ledger = await builtLedger(chain);
  await (await ledger.live())(1774, () => expectNoneUnexplained(ledger));
  await expectAllChecked(ledger, namesOf(chain, 1700), 1700);
}, 120_000);

test("a bot's pending fee is no difference on a chain that stands still either", async () => {
  const chain = await botChain({ history: "chainbase" });
  const ledger = await builtLedger(chain);
  expect(await ledger.audit()).toMatchObject({ checked: namesOf(chain).length, undecided: [], unexplained: [] });
});

test("a backend that is far behind is not believed", async () => {
  const chain = await botChain({ head: 400, reversibleBlocks: 0, lag: { blocks: 200, share: 1, catchesUp: false } });
  const ledger = await builtLedger(chain);
  expect(await ledger.audit()).toMatchObject({ checked: 0, unexplained: [] });
});

test("a balance that was misreported for a while is gone at the next check, without trace", async () => {
  const chain = await botChain();
  const ledger = await builtLedger(chain);
  const grow = await ledger.live();
  await grow(160);
  chain.adjust = reporting({ alice: -46_465_000n, dormant: 7n });
  await grow(260);
  const [found] = await unexplainedOf(ledger, "alice");
  expect(found).toMatchObject({ changes: { balance: "-46465.000" }, basis: "estimated", block_seq: null });
  expect(found.since_block).toBeWithin(100, 161);
  const basisAt = async (block) => (await ledger.ask.balances({ account: "alice", block })).basis;
  expect([await basisAt(found.since_block), await basisAt(found.since_block + 1)]).toEqual(["exact", "estimated"]);
  expect(await unexplainedAccounts(ledger.database)).toEqual(["alice", "dormant"]);
  chain.adjust = reporting({});
  await grow(300);
  await expectNoneUnexplained(ledger);
  await expectAllChecked(ledger, ["alice", "dormant"], 260);
  expect(await unexplainedOf(ledger, "alice")).toEqual([]);
});

test("a misreport across midnight leaves a real difference of that day as it was", async () => {
  const chain = await botChain({
    bot: undefined,
    timeOf: (number) => Date.UTC(2020, 6, 10) / 1000 + 3 * (number - 240),
  });
  const ledger = await builtLedger(chain);
  const grow = await ledger.live();
  for (const [dormant, head] of [
    [-990_000n, 180],
    [-1_490_000n, 250],
    [-990_000n, 300],
  ]) {
    chain.adjust = reporting({ dormant });
    await grow(head);
  }
  expect(await unexplainedOf(ledger, "dormant")).toMatchObject([{ changes: { balance: "-990.000" } }]);
});

test("a difference that has lasted stays on its day when most of it comes back", async () => {
  const chain = await botChain({
    bot: undefined,
    timeOf: (number) => Date.UTC(2020, 6, number > 220 ? 15 : 10) / 1000 + 3 * number,
  });
  const ledger = await builtLedger(chain);
  const grow = await ledger.live();
  for (const [dormant, head] of [
    [-1_000_000n, 240],
    [-50_000n, 300],
  ]) {
    chain.adjust = reporting({ dormant });
    await grow(head);
  }
  expect((await unexplainedOf(ledger, "dormant")).map(({ changes }) => changes.balance)).toEqual([
    "950.000",
    "-1000.000",
  ]);
});

test("without the genesis file, a misreported opening is corrected, and a settled one is not, a bot's included", async () => {
  const chain = await botChain();
  const ledger = await builtLedger(chain, { genesisFile: null });
  const grow = await ledger.live();
  for (const [extra, head] of [
    [{ dormant: 46_465_000n }, 140],
    [{}, 360],
    [{ bob: -5_000_000n, dormant: -5_000_000n }, 440],
  ]) {
    chain.adjust = reporting(extra);
    await grow(head);
  }
  for (const account of ["bob", "dormant"])
    expect(await ledger.entries({ account, kinds: ["opening", "unexplained"] })).toMatchObject([
      { changes: { balance: "-5000.000" } },
      { changes: { balance: nodeFieldsOf(chain.stateAt(0).accounts[account]).balance } },
    ]);
});

test("a lasting difference is one entry, a passing one is none, null is never adjusted, and a rebuild keeps it", async () => {
  const chain = await ledgerChain({ reversibleBlocks: 15, history: "chainbase" });
  const ledger = await builtLedger(chain);
  let readings = 0;
  chain.adjust = (name, account) =>
    reporting({ alice: -990_000n, null: 5n, bob: name === "bob" && ++readings === 1 ? 5n : 0n })(name, account);
  expect(await ledger.audit()).toMatchObject({
    checked: 56,
    undecided: ["null"],
    unexplained: [{ account: "alice", changes: { balance: -990_000n } }],
  });
  expect(await unexplainedOf(ledger, "alice")).toMatchObject([{ block_num: chain.irreversible, since_block: 0 }]);
  expect((await ledger.ask.balances({ account: "bob" })).basis).toBe("exact");

  const writer = await openWriter(ledger.database, chain);
  await writer.write(blocksOf(chain, chain.irreversible + 1, chain.head));
  chain.reversibleBlocks = 0;
  await ledger.build();
  const before = await ledger.entries({ account: "alice" });
  expect(before[0]).toMatchObject({ kind: "unexplained", block_num: chain.head });
  expect(netOf(before.map(({ changes }) => changes))).toEqual(netOf([before[0].balances]));
  await writer.replace(blocksOf(chain, 900, 910));
  await ledger.build();
  expect(await ledger.entries({ account: "alice", limit: 1 })).toEqual(before);
});

test("a difference that a repair explains goes with that repair", async () => {
  const chain = await ledgerChain();
  const ledger = await builtLedger(chain);
  const writer = await openWriter(ledger.database, chain);
  const block = blocksOf(chain, 1500).findLast(
    ({ events }) => events.at(-1)?.op_type === "fill_transfer_from_savings" && events.at(-1).account !== "null",
  );
  const { account } = block.events.at(-1);
  await writer.replace([{ ...block, events: block.events.slice(0, -1) }]);
  await ledger.build();
  expect((await ledger.audit()).unexplained).toMatchObject([{ account }]);
  await writer.replace([block]);
  await ledger.build();
  expect([await unexplainedOf(ledger, account), (await ledger.ask.balances({ account })).basis]).toEqual([[], "exact"]);
});

test("an account that differs by another amount at every reading is estimated, until a check agrees", async () => {
  const chain = await ledgerChain({ head: 300 });
  const ledger = await builtLedger(chain);
  let drift = 0n;
  chain.adjust = (name, account) => reporting({ alice: name === "alice" ? ++drift : 0n })(name, account);
  expect((await ledger.audit()).unexplained).toEqual([{ account: "alice", changes: { balance: drift } }]);
  expect((await ledger.ask.balances({ account: "alice" })).basis).toBe("estimated");
  chain.adjust = reporting({});
  await ledger.audit();
  expect((await ledger.ask.balances({ account: "alice" })).basis).toBe("exact");
});

const isNegative = ({ balances }) => Object.values(balances).some((amount) => amount < 0);

async function expectNeverNegative(ledger, chain) {
  for (const account of namesOf(chain)) {
    expect(firstOf((await figuresOf(ledger, chain, account)).filter(isNegative))).toEqual([]);
    const entries = await ledger.entries({ account });
    expect(entries.filter(isNegative)).toEqual([]);
    expect(netOf(entries.map(({ changes }) => changes))).toEqual(
      netOf([(await ledger.ask.balances({ account })).balances]),
    );
  }
}

test("without the genesis file, balances wait for a check, and are then the node's back to hardfork 4", async () => {
  const chain = await ledgerChain();
  const ledger = await builtLedger(chain, { genesisFile: null });
  for (const account of ["dormant", "alice", "nobody"])
    expect((await rejection(ledger.ask.balances({ account }))).message).toMatch(
      /^history incomplete: .*not known until it is checked/,
    );
  expect(ledger.logged(/from block 1 on.*no genesis file/)).toHaveLength(1);
  // The fee rates of hardforks 1 to 3 follow from the genesis VESTS, so those fees are a little off.
  const unexplained = new Map((await ledger.audit()).unexplained.map(({ account, changes }) => [account, changes]));
  for (const changes of unexplained.values())
    expect([Object.keys(changes), changes.balance ** 2n < 1000n ** 2n]).toEqual([["balance"], true]);
  expect((await ledger.ask.balances({ account: "nobody" })).balances.balance).toBe("0.000");
  await expectNeverNegative(ledger, chain);
  for (const [account, node] of Object.entries(chain.stateAt(chain.head).accounts)) {
    const { balances, basis, checked_block } = await ledger.ask.balances({ account });
    expect([nodeFieldsOf(balances), basis, checked_block]).toEqual([nodeFieldsOf(node), "estimated", chain.head]);
    if (!chain.stateAt(0).accounts[account] || unexplained.has(account)) continue;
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

test("without the genesis file, a fee that was guessed too low makes no balance negative", async () => {
  const chain = await laterChain("likely");
  const ledger = await builtLedger(chain, { genesisFile: null });
  await ledger.audit();
  await expectNeverNegative(ledger, chain);
});

test("without the genesis file, steady traffic causes no unexplained entry", async () => {
  const chain = await botChain();
  const ledger = await builtLedger(chain, { genesisFile: null });
  await (await ledger.live())(700, () => expectNoneUnexplained(ledger), 6);
  await expectAllChecked(ledger, namesOf(chain), 600, "estimated");
  for (const account of namesOf(chain)) {
    const { off } = (await figuresOf(ledger, chain, account, 600))[0];
    expect([account, off.balance, Math.abs(Number(off.vesting_shares ?? 0)) < 5000]).toEqual([
      account,
      undefined,
      true,
    ]);
  }
}, 120_000);

test("the schedule asks to hurry until every account has been checked once, and not after", async () => {
  const chain = await ledgerChain({ head: 300 });
  const { checks, database } = await builtLedger(chain);
  const state = chain.stateAt(chain.head);
  const idle = Array.from({ length: 400 }, (_, place) => `idle-${place}`);
  const accounts = {
    ...state.accounts,
    ...Object.fromEntries(idle.map((name) => [name, { ...state.accounts.temp, name }])),
  };
  chain.stateAt = () => ({ ...state, accounts });
  const [schedule, hurries] = [new Schedule({ ...checks, stillMs: 0 }), []];
  while (hurries.length < 20) hurries.push(await schedule.tick());
  expect(hurries.map(Number).join("")).toMatch(/^1{4,}0{5,}$/);
  expect(await database.sql`select from account_checks where name like 'idle-%'`).toHaveLength(400);
});
