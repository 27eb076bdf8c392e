import { SimulatedChain } from "../../src/simulator/chain.ts";
import { type Traffic, trafficContent } from "../../src/simulator/traffic.ts";

export interface BenchChain {
  traffic: Traffic;
  /** After so many blocks the operations come again, under new numbers, times and ids. */
  period: number;
  /** Blocks of a comparison run: two million events. */
  blocks: number;
  /** Gives every contender more shards than it has workers. */
  shardSize: number;
}

export const CHAINS = {
  sparse: {
    traffic: { seed: 1, accounts: 20_000, walletOperations: 0.87, otherOperations: 1, postBytes: 250 },
    period: 250_000,
    blocks: 2_000_000,
    shardSize: 10_000,
  },
  dense: {
    traffic: { seed: 2, accounts: 20_000, walletOperations: 21.7, otherOperations: 30, postBytes: 2400 },
    period: 30_000,
    blocks: 80_000,
    shardSize: 5000,
  },
} satisfies Record<string, BenchChain>;

export type ChainName = keyof typeof CHAINS;
export const CHAIN_NAMES = Object.keys(CHAINS) as ChainName[];

export function benchChain(name: ChainName, head: number): SimulatedChain {
  const { traffic, period } = CHAINS[name];
  const content = trafficContent(traffic);
  return new SimulatedChain({ head, content: (number) => content(((number - 1) % period) + 1, 0) });
}
