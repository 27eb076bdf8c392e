// Chains under rules that the ledger does not know.
import { expect, test } from "bun:test";
import { toUnits } from "../../src/events/amounts.ts";
import { bookkeepingChain } from "../../src/simulator/bookkeeping-chain.ts";
import { laterChain } from "../support/chains.ts";
import { figuresOf, firstOf, isWrong } from "../support/figures.ts";
import { builtLedger, namesOf, netOf, nodeFieldsOf, reporting, unexplainedAccounts } from "../support/ledger.ts";

const [HARDFORK_8, HARDFORK_9] = [800, 1200];
const ordinary = (names) => names.filter((name) => name !== "initblurt" && name !== "blurt.dao");

async function expectLikely(ledger, chain, names, upTo = chain.head) {
  let [exactThroughout, adjusted] = [0, 0];
  for (const account of ordinary(names)) {
    const figures = (await figuresOf(ledger, chain, account)).filter(({ block }) => block <= upTo);
    const entries = await ledger.entries({ account });
    const powerUps = entries.filter(({ kind, changes }) => kind === "transfer_to_vesting" && changes.vesting_shares);
    const poweredUp = (block) =>
      netOf(powerUps.filter((up) => up.block_num <= block).map((up) => up.changes)).vesting_shares ?? 0n;
    const isFar = ({ block, off: { vesting_shares: vests = 0n, ...rest } }) =>
      Object.keys(rest).length > 0 || (vests !== 0n && (vests < 0n ? -vests : vests) * 200_000n > poweredUp(block));
    expect(firstOf(figures.filter(isFar))).toEqual([]);
    expect(firstOf(figures.filter((figure) => isWrong(figure) && figure.basis === "exact"))).toEqual([]);
    expect(entries.filter(({ kind }) => kind === "unexplained")).toEqual([]);
    const newest = await ledger.ask.balances({ account });
    expect(netOf(entries.map(({ changes }) => changes))).toEqual(netOf([newest.balances]));
    const wasGuessed =
      powerUps.some(({ block_num }) => block_num > HARDFORK_9) ||
      entries.some(({ kind, block_num }) => kind === "proposal_fee" && block_num > HARDFORK_8);
    if (wasGuessed) adjusted++;
    else {
      expect(firstOf(figures.filter(({ basis }) => basis !== "exact"))).toEqual([]);
      exactThroughout++;
    }
  }
  return { exactThroughout, adjusted };
}

test.each([
  ["no reversible block", {}],
  ["reversible blocks that the node lists", { reversibleBlocks: 17, history: "chainbase" }],
])(
  "likely, installed long after, with %s: the past is the node's too",
  async (_, options) => {
    const chain = await laterChain("likely", options);
    const ledger = await builtLedger(chain);
    const basisAt = async (block) => (await ledger.ask.balances({ account: "sleeper", block })).basis;
    expect([await basisAt(HARDFORK_8), await basisAt(HARDFORK_8 + 1)]).toEqual(["exact", "estimated"]);
    const { undecided, unexplained } = await ledger.audit();
    expect([undecided, ordinary(unexplained.map(({ account }) => account))]).toEqual([[], []]);
    const { exactThroughout, adjusted } = await expectLikely(ledger, chain, namesOf(chain));
    expect([exactThroughout > 20, adjusted > 10]).toEqual([true, true]);

    const fees = await ledger.entries({ account: "proposer", kinds: ["proposal_fee"] });
    expect(new Set(fees.map(({ block_num, changes }) => `${block_num > HARDFORK_8} ${changes.balance}`))).toContain(
      "true -1000.000",
    );
    const { series } = await ledger.ask.series({ account: "proposer", interval: "month" });
    const paid = await ledger.entries({ account: "proposer", kinds: ["proposal_fee", "transaction_fee"] });
    expect(-series.reduce((sum, point) => sum + toUnits(point.fees), 0n)).toBe(
      netOf(paid.map(({ changes }) => changes)).balance,
    );
    const gained = await ledger.entries({ account: "blurt.dao", kinds: ["proposal_fee"], counterparty: "proposer" });
    expect(gained.map(({ changes }) => `-${changes.balance}`)).toEqual(fees.map(({ changes }) => changes.balance));
    expect(await ledger.entries({ account: "initblurt", kinds: ["unexplained"] })).toMatchObject([
      { block_num: chain.irreversible, since_block: HARDFORK_8, basis: "estimated" },
    ]);
  },
  120_000,
);

test("likely, live, with pending transactions and a backend that lags", async () => {
  const chain = await laterChain("likely", { head: 760, reversibleBlocks: 20 });
  const ledger = await builtLedger(chain);
  const grow = await ledger.live();
  await grow(1600, async () => expect(ordinary(await unexplainedAccounts(ledger.database))).toEqual([]), 6);
  await expectLikely(ledger, chain, namesOf(chain, 1500), 1500);
}, 180_000);

test.each([
  [-500_000n, 858, 900],
  [-500_000n, 916, 950],
  [500_000n, 916, 950],
  [-500_000n, 935, 950],
])(
  "likely: a misreport of %p from block %d to %d leaves the proposal fees around it as they are",
  async (proposer, from, to) => {
    const chain = await laterChain("likely", { head: 840, reversibleBlocks: 20 });
    const ledger = await builtLedger(chain);
    const grow = await ledger.live();
    for (const [extra, head] of [
      [{}, from],
      [{ proposer }, to],
      [{}, 1060],
    ]) {
      chain.adjust = reporting(extra);
      await grow(head);
    }
    for (const account of ["proposer", "blurt.dao"]) {
      expect(
        firstOf(
          (await figuresOf(ledger, chain, account, 840)).filter((figure) => figure.block <= 1000 && isWrong(figure)),
        ),
      ).toEqual([]);
      expect(await ledger.entries({ account, kinds: ["unexplained"] })).toEqual([]);
    }
  },
);

test("worst, installed long after: the newest balances are the node's, and no wrong figure says exact", async () => {
  const chain = await laterChain("worst");
  const ledger = await builtLedger(chain);
  expect((await ledger.audit()).undecided).toEqual([]);
  for (const account of namesOf(chain)) {
    const figures = await figuresOf(ledger, chain, account);
    expect(
      firstOf(figures.filter((figure) => isWrong(figure) && (figure.basis === "exact" || figure.block === chain.head))),
    ).toEqual([]);
    expect(firstOf(figures.filter(({ block, basis }) => block <= HARDFORK_8 && basis !== "exact"))).toEqual([]);
    const [newest, entries] = [await ledger.ask.balances({ account }), await ledger.entries({ account, limit: 77 })];
    expect(netOf(entries.map(({ changes }) => changes))).toEqual(netOf([newest.balances]));
  }
}, 120_000);

async function expectTrueWhenChecked(ledger, chain, names, recently) {
  for (const account of names) {
    const { checked_block: block } = await ledger.ask.balances({ account });
    expect([account, block > recently]).toEqual([account, true]);
    const { balances } = await ledger.ask.balances({ account, block });
    expect([account, nodeFieldsOf(balances)]).toEqual([account, nodeFieldsOf(chain.stateAt(block).accounts[account])]);
    const figures = await figuresOf(ledger, chain, account);
    expect(firstOf(figures.filter((figure) => isWrong(figure) && figure.basis === "exact"))).toEqual([]);
    const days = (await ledger.entries({ account, kinds: ["unexplained"] })).map(({ timestamp }) =>
      timestamp.slice(0, 10),
    );
    expect(days).toEqual([...new Set(days)]);
  }
}

test("worst, live: each account is the node's at its last check", async () => {
  const chain = await laterChain("worst", { head: 760, reversibleBlocks: 20 });
  const ledger = await builtLedger(chain);
  await (await ledger.live())(1400, undefined, 6);
  await expectTrueWhenChecked(ledger, chain, namesOf(chain, 1300), 1300);
}, 180_000);

test("other figures, and a bot that is never at rest: it is checked like any other, and so is the treasury", async () => {
  const later = { block: 40, proposalFee: 250_000, voteSurcharge: 35, treasuryPercent: 4 };
  const chain = await bookkeepingChain({
    seed: 5,
    fromGenesis: true,
    head: 100,
    reversibleBlocks: 20,
    bot: "bob",
    later,
  });
  const ledger = await builtLedger(chain);
  await (await ledger.live())(260);
  await expectTrueWhenChecked(ledger, chain, ["bob", "blurt.dao", "alice", "initblurt3", "dormant"], 190);
}, 120_000);

test.each([4000, 777_777])("a proposal fee of %d thousandths is found from the balances alone", async (proposalFee) => {
  const chain = await bookkeepingChain({ seed: 7, fromGenesis: true, head: 700, later: { block: 40, proposalFee } });
  const ledger = await builtLedger(chain);
  expect((await ledger.audit()).unexplained).toEqual([]);
  const fees = await ledger.entries({ account: "blurt.dao", kinds: ["proposal_fee"] });
  expect(new Set(fees.map(({ changes }) => toUnits(changes.balance)))).toEqual(new Set([BigInt(proposalFee)]));
  for (const account of ["blurt.dao", fees[0].counterparty])
    expect(firstOf((await figuresOf(ledger, chain, account)).filter(isWrong))).toEqual([]);
});

test("on a chain that stands still, a node that lists no reversible block still checks every account", async () => {
  const chain = await laterChain("likely", { reversibleBlocks: 17 });
  const ledger = await builtLedger(chain);
  expect((await ledger.audit()).undecided).toEqual([]);
  await expectLikely(ledger, chain, namesOf(chain));
}, 120_000);
