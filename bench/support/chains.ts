import { SimulatedChain } from "../../src/simulator/chain.ts";
import { type Traffic, trafficContent } from "../../src/simulator/traffic.ts";

export interface BenchChain {
  traffic: Traffic;
  /** After so many blocks the operations come again, under new numbers, times and ids. */
  period: number;
  /** Blocks of a comparison run. */
  blocks: number;
  /** Gives every contender more shards than it has workers. */
  shardSize: number;
}

/** A transaction in one block of five, and 0.2 events a block. */
const MAINNET_TRAFFIC: Traffic = {
  seed: 3,
  accounts: 3000,
  dormant: { accounts: 1_397_000, share: 0.01 },
  walletOperations: 0.174,
  otherOperations: 0.16,
  postBytes: 2400,
};

export const CHAINS = {
  sparse: {
    traffic: { seed: 1, accounts: 20_000, walletOperations: 0.87, otherOperations: 1, postBytes: 250 },
    period: 250_000,
    blocks: 1_000_000,
    shardSize: 10_000,
  },
  dense: {
    traffic: { seed: 2, accounts: 20_000, walletOperations: 21.7, otherOperations: 30, postBytes: 2400 },
    period: 30_000,
    blocks: 40_000,
    shardSize: 5000,
  },
  mainnet: { traffic: MAINNET_TRAFFIC, period: 400_000, blocks: 400_000, shardSize: 10_000 },
  /** The mainnet-like chain, in which every one of the 1.4 million accounts has an event. */
  crowded: { traffic: { ...MAINNET_TRAFFIC, rollCall: true }, period: 700_000, blocks: 700_000, shardSize: 10_000 },
} satisfies Record<string, BenchChain>;

export type ChainName = keyof typeof CHAINS;
/** The chains of a million events, on which the indexer and not the node is the limit. */
export const CHAIN_NAMES: ChainName[] = ["sparse", "dense"];

export function benchChain(name: ChainName, head: number): SimulatedChain {
  const { traffic, period } = CHAINS[name];
  const content = trafficContent(traffic);
  return new SimulatedChain({ head, content: (number) => content(((number - 1) % period) + 1, 0) });
}
