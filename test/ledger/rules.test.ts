import { expect, test } from "bun:test";
import { decodeOperations } from "../../src/events/decode.ts";
import { productionOf } from "../../src/events/production.ts";
import { parseNodeTime } from "../../src/events/time.ts";
import { BALANCES, NODE_FIELDS, OWNED_FIELDS } from "../../src/ledger/balances.ts";
import { accountsIn, bookBlock } from "../../src/ledger/book.ts";
import { Positions } from "../../src/ledger/positions.ts";
import { builtInAccounts, chainAtGenesis, genesisAccount, newAccount } from "../../src/ledger/state.ts";
import { signedFactsOf } from "../../src/ledger/wire.ts";
import { withoutStrayBytes } from "../../src/node/signed-blocks.ts";

const recording = (name) => new URL(`../../src/simulator/recording/ledger/${name}`, import.meta.url);
const lines = (bytes) => withoutStrayBytes(Buffer.from(bytes)).toString().trimEnd().split("\n").map(JSON.parse);
const unzipped = async (url) => lines(Bun.gunzipSync(await Bun.file(url).bytes()));
const units = (asset) => BigInt(asset.split(" ")[0].replace(".", ""));

const [operations, signed] = [await unzipped(recording("ops.jsonl.gz")), await unzipped(recording("blocks.jsonl.gz"))];
const truth = await unzipped(recording("balances.jsonl.gz"));
const snapshot = lines(await Bun.file(recording("snapshot.json")).bytes());
const blocks = operations.map((applied, index) => ({
  number: index + 1,
  time: parseNodeTime(signed[index].timestamp),
  events: decodeOperations(applied),
  production: productionOf(applied),
  signed: signed[index].transactions.length > 0 ? signedFactsOf(signed[index]) : undefined,
}));

function start(withGenesis = true) {
  const total = (field) => snapshot.reduce((sum, line) => sum + BigInt(line[field]), 0n);
  const accounts = withGenesis ? builtInAccounts(total("balance") + total("power")) : new Map();
  for (const { name, balance, power } of withGenesis ? snapshot : [])
    accounts.set(name, genesisAccount(BigInt(balance), BigInt(power)));
  const chain = chainAtGenesis(withGenesis ? total("power") : undefined);
  const positions = new Positions();
  const book = (block) => {
    const named = accountsIn([block]);
    return bookBlock(
      chain,
      (name) => {
        const ownsEscrow = accounts.get(name)?.balances.escrow_balance > 0n;
        if (!named.has(name) && !ownsEscrow) throw new Error(`${name} was not to be loaded for block ${block.number}`);
        return accounts.getOrInsertComputed(name, newAccount);
      },
      positions,
      block,
    );
  };
  return { chain, accounts, book };
}

test("every balance and the fund equal a real node's at every block, and all is exact", () => {
  const { chain, accounts, book } = start();
  const node = { ...truth[0].accounts };
  for (const block of blocks) {
    book(block);
    const { dgp, accounts: changed } = truth[block.number];
    Object.assign(node, changed);
    const wrong = Object.entries(node).flatMap(([name, fields]) => {
      const { balances, powerDown } = accounts.get(name);
      const next = powerDown?.next === parseNodeTime(fields.next_vesting_withdrawal) || !powerDown;
      const weekly = (powerDown?.weekly ?? 0n) === units(fields.vesting_withdraw_rate);
      return [
        ...NODE_FIELDS.filter((field) => balances[field] !== units(fields[field])),
        ...(next && weekly ? [] : ["power-down"]),
      ].map((field) => `${name} ${field} at ${block.number}`);
    });
    expect(wrong).toEqual([]);
    expect([chain.supply, chain.fund, chain.shares]).toEqual(
      [dgp.current_supply, dgp.total_vesting_fund_blurt, dgp.total_vesting_shares].map(units),
    );
  }
  expect([Object.keys(node).length, chain.estimated]).toEqual([57, undefined]);
});

test("each block's entries balance against what was issued and burnt, and what the funds hold", () => {
  const { chain, book } = start();
  const outside = () => ({
    BLURT: chain.supply - chain.fund - chain.pendingFund - chain.postFund,
    VESTS: chain.shares + chain.pendingShares,
  });
  for (const block of blocks) {
    const owned = outside();
    const { entries, producerVests, treasuryFunding } = book(block);
    owned.BLURT += treasuryFunding;
    owned.VESTS += producerVests;
    for (const { changes } of entries)
      for (const field of OWNED_FIELDS) owned[BALANCES[field].symbol] += changes[field] ?? 0n;
    expect(owned).toEqual(outside());
  }
});

test("without the genesis file, the rate stays within 0.001% of the node's, and nothing is exact", () => {
  const { chain, book } = start(false);
  for (const block of blocks) {
    const { total_vesting_fund_blurt: fund, total_vesting_shares: shares } = truth[block.number].dgp;
    const rate = Number(book(block).rate) / 1e12;
    expect(Math.abs(rate / (Number.parseFloat(fund) / Number.parseFloat(shares)) - 1)).toBeLessThan(1e-5);
  }
  expect(chain.estimated.from).toBe(0);
});

test.each([
  [
    "another inflation",
    900,
    (block) => ({ production: { ...block.production, producerVests: block.production.producerVests * 2 } }),
  ],
  ["a reward of nothing", 900, (block) => ({ production: { ...block.production, producerVests: 0 } })],
  ["an unknown hardfork", 901, (block) => ({ production: { ...block.production, hardfork: 8 } })],
  [
    "an unknown operation",
    900,
    () => ({
      signed: signedFactsOf({
        ...signed[899],
        transactions: [{ operations: [["later", {}]] }],
        transaction_ids: ["a".repeat(40)],
      }),
    }),
  ],
])("%s makes figures estimated from there on, and stops nothing", (_, from, change) => {
  const { chain, book } = start();
  for (const block of blocks) book(block.number === 900 ? { ...block, ...change(block) } : block);
  expect([chain.estimated.from, chain.time]).toEqual([from, blocks.at(-1).time]);
});
