import { expect, test } from "bun:test";
import { RenderedChain } from "../../bench/node/rendered.ts";
import { benchChain } from "../../bench/support/chains.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { trafficContent } from "../../src/simulator/traffic.ts";
import { blocksOf } from "../support/chains.ts";

const accountsIn = (blocks) => new Set(blocks.flatMap(({ events }) => events.map(({ account }) => account)));

test("the mainnet-like chain has a transaction in one block of five, and 0.2 events a block", () => {
  const chain = benchChain("mainnet", 20_000);
  const blocks = blocksOf(chain);
  const busy = blocks.filter(({ number }) => chain.replies(number).block.transactions.length > 0);
  expect(busy.length / blocks.length).toBeCloseTo(0.2, 1.7);
  expect(blocks.flatMap(({ events }) => events).length / blocks.length).toBeCloseTo(0.2, 1.7);
  const ranks = [...accountsIn(blocks)].map((name) => Number(name.slice("user-".length)));
  expect(ranks.filter((rank) => rank <= 3000).length / ranks.length).toBeGreaterThan(0.9);
  expect(Math.max(...ranks)).toBeWithin(1_000_000, 1_400_001);
});

test("the bench's node gives a transaction one id in both of its calls, also past the period", () => {
  const [chain, period] = [benchChain("dense", 30_002), 2];
  const rendered = new RenderedChain(chain, period);
  for (const number of [1, 2, 30_001, 30_002]) {
    const { result } = JSON.parse(rendered.reply([{ id: 0, params: [number] }], false).content);
    const ids = new Set(result.filter(({ virtual_op }) => virtual_op === 0).map(({ trx_id }) => trx_id));
    expect(rendered.withIds(number, chain.replies(number).block).transaction_ids).toEqual([...ids]);
  }
});

test("a roll call gives every account an event, and then ends", () => {
  const quiet = { seed: 1, walletOperations: 0, otherOperations: 0, postBytes: 0 };
  const content = trafficContent({ ...quiet, accounts: 10, dormant: { accounts: 90, share: 0 }, rollCall: true });
  expect(accountsIn(blocksOf(new SimulatedChain({ head: 80, content }))).size).toBe(100);
});
