import { SimulatedChain } from "../../src/simulator/chain.ts";
import { type Traffic, trafficContent } from "../../src/simulator/traffic.ts";

export interface BenchChain {
  traffic: Traffic;
  /** Blocks of a comparison run. A longer chain repeats their operations under new numbers, times and ids. */
  blocks: number;
  /** Gives every contender more shards than it has workers. */
  shardSize: number;
}

export const CHAINS = {
  sparse: {
    traffic: { seed: 1, accounts: 20_000, walletOperations: 0.87, otherOperations: 1, postBytes: 250 },
    blocks: 480_000,
    shardSize: 10_000,
  },
  dense: {
    traffic: { seed: 2, accounts: 20_000, walletOperations: 21.7, otherOperations: 30, postBytes: 2400 },
    blocks: 24_000,
    shardSize: 2000,
  },
} satisfies Record<string, BenchChain>;

export type ChainName = keyof typeof CHAINS;
export const CHAIN_NAMES = Object.keys(CHAINS) as ChainName[];

export function benchChain(name: ChainName, head: number): SimulatedChain {
  const { traffic, blocks } = CHAINS[name];
  const content = trafficContent(traffic);
  return new SimulatedChain({ head, content: (number) => content(((number - 1) % blocks) + 1, 0) });
}
