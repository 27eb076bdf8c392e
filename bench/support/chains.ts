import { type Content, PLAIN_PAY, witnessOf } from "../../src/simulator/blocks.ts";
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
  /** Past the last hardfork from block 1 on, with signatures and fee rates, so that every transaction pays. */
  charged?: boolean;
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
  /** Wallet operations alone, with fees, so that 10 million events are booked in minutes. */
  wallets: {
    traffic: { seed: 6, accounts: 20_000, walletOperations: 21.7, otherOperations: 0, postBytes: 0 },
    period: 40_000,
    blocks: 408_000,
    shardSize: 5000,
    charged: true,
  },
  mainnet: { traffic: MAINNET_TRAFFIC, period: 400_000, blocks: 400_000, shardSize: 10_000 },
  charged: { traffic: MAINNET_TRAFFIC, period: 400_000, blocks: 400_000, shardSize: 10_000, charged: true },
  /** The mainnet-like chain, in which every one of the 1.4 million accounts has an event. */
  crowded: { traffic: { ...MAINNET_TRAFFIC, rollCall: true }, period: 700_000, blocks: 700_000, shardSize: 10_000 },
} satisfies Record<string, BenchChain>;

export type ChainName = keyof typeof CHAINS;
/** The chains of a million events, on which the indexer and not the node is the limit. */
export const CHAIN_NAMES: ChainName[] = ["sparse", "dense"];

export function benchChain(name: ChainName, head: number): SimulatedChain {
  const { traffic, period, charged }: BenchChain = CHAINS[name];
  const plain = trafficContent(traffic);
  const content = (number: number): Content => (charged ? withFees(number, plain(number, 0)) : plain(number, 0));
  return new SimulatedChain({ head, content: (number) => content(((number - 1) % period) + 1) });
}

/** The ledger refuses a genesis file that does not fit these blocks, and seeded amounts fit none. So they are empty. */
export const OPENING_BLOCKS = 1000;

function withFees(number: number, traffic: Content): Content {
  const content: Content = number > OPENING_BLOCKS ? traffic : {};
  if (number === 1) content.virtual = [["hardfork", { hardfork_id: 7 }]];
  const fees = { operation_flat_fee: 50, bandwidth_kbytes_fee: 200 };
  return { ...content, production: { witness: witnessOf(number), pay: PLAIN_PAY, fees } };
}
