import { expect, test } from "bun:test";
import { bookBlock } from "../../src/ledger/book.ts";
import { Positions } from "../../src/ledger/positions.ts";
import { builtInAccounts, chainAtGenesis, genesisAccount, newAccount } from "../../src/ledger/state.ts";
import { signedFactsOf } from "../../src/ledger/wire.ts";
import { withoutStrayBytes } from "../../src/node/signed-blocks.ts";
import { bookkeepingChain } from "../../src/simulator/bookkeeping-chain.ts";
import { demoChain } from "../../src/simulator/demo-chain.ts";
import { LEDGER_GENESIS_FILE } from "../../src/simulator/ledger-chain.ts";
import { bytesOf } from "../../src/simulator/recording.ts";
import { blocksOf } from "../support/chains.ts";

const units = (amount) => BigInt(amount.replace(/\D/g, ""));
const snapshot = Bun.JSONL.parse(await Bun.file(LEDGER_GENESIS_FILE).text());

/** Applies the ledger's rules to the chain, compares them with its books, and gives the kinds of entry that were met. */
function compareWithRules(chain, first) {
  const total = (field) => snapshot.reduce((sum, line) => sum + BigInt(line[field]), 0n);
  const accounts = builtInAccounts(total("balance") + total("power"));
  for (const { name, balance, power } of snapshot) accounts.set(name, genesisAccount(BigInt(balance), BigInt(power)));
  const state = chainAtGenesis(total("power"));
  const [kinds, positions] = [new Set(), new Positions()];
  for (const block of blocksOf(chain)) {
    const reply = chain.replies(block.number).block;
    const signed = signedFactsOf(bytesOf(reply) ? JSON.parse(withoutStrayBytes(bytesOf(reply))) : reply);
    const facts = { ...block, signed: reply.transactions.length > 0 ? signed : undefined };
    const { entries } = bookBlock(state, (name) => accounts.getOrInsertComputed(name, newAccount), positions, facts);
    if (block.number < first) continue;
    for (const { kind } of entries) kinds.add(kind);
    if (block.number % 10 > 0) continue;
    const { dgp, accounts: reported } = chain.stateAt(block.number);
    const wrong = Object.entries(reported).flatMap(([name, fields]) =>
      Object.entries(accounts.get(name).balances)
        .filter(([field, derived]) => field in fields && derived !== units(fields[field]))
        .map(([field]) => `${name} ${field} at ${block.number}`),
    );
    expect(wrong).toEqual([]);
    expect([state.supply, state.fund, state.shares]).toEqual(
      [dgp.current_supply, dgp.total_vesting_fund_blurt, dgp.total_vesting_shares].map(units),
    );
  }
  expect(state.estimated).toBeUndefined();
  return [...kinds];
}

const MATURING = ["fill_vesting_withdraw", "fill_transfer_from_savings", "return_vesting_delegation"];

test("the demo's blocks keep their books, and settle what the recording left open", async () => {
  const chain = await demoChain(Math.floor(Date.now() / 1000) - 900);
  chain.head = 2100;
  expect(compareWithRules(chain, 1775)).toContainValues([...MATURING, "escrow_refund", "transaction_fee", "burn"]);
});

test.each([1, 2])("seed %d: a chain from genesis keeps its books over weeks, and through a fork", async (seed) => {
  const chain = await bookkeepingChain({
    seed,
    fromGenesis: true,
    head: 2500,
    timeOf: (number) => 1.6e9 + 1500 * number,
  });
  const before = [1989, 2500].map((block) => chain.stateAt(block));
  chain.fork(1990);
  expect(chain.stateAt(2500)).not.toEqual(before[1]);
  expect(chain.stateAt(1989)).toEqual(before[0]);
  expect(compareWithRules(chain, 1)).toContainValues([...MATURING, "transfer_to_vesting", "claim_reward_balance"]);
});

test("a block is the same whatever was asked for before it", async () => {
  const [far, near] = await Promise.all([25_000, 4001].map((head) => bookkeepingChain({ seed: 1, head })));
  far.stateAt(25_000);
  for (const block of [4001, 1775, 3774, 3775]) {
    expect(far.replies(block)).toEqual(near.replies(block));
    expect(far.stateAt(block)).toEqual(near.stateAt(block));
  }
});
