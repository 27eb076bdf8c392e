// Mainnet's shape, at any length: each hardfork and each busy or quiet year has its share of the chain.
import { seededRandom } from "../../src/simulator/random.ts";

/** Blocks are made so many at a time. It is also a segment, so an archive holds the whole chain. */
export const STRETCH = 1200;
export const MISSED_SLOTS = 0.024;
export const [WITNESSES, ELECTED, VOTES_EACH] = [150, 20, 30];

const MAINNET_BLOCKS = 64_400_000;
/** Where hardforks 1 to 9 came. The rules of the last two are those of the recording `later/likely`. */
const HARDFORKS = [170e3, 994e3, 7.15e6, 7.2e6, 7.4e6, 8.6e6, 9.66e6, 21e6, 32e6];
const EVENTS_BY_YEAR = [0.3, 0.9, 0.8, 0.5, 0.3, 0.2];

// Accounts are numbered: the witnesses, then the users by how active they are, then two that the chain makes itself.
export const ACTIVE = 3000;
export const GENESIS_ACCOUNTS = 1_300_000;
export const [FOUNDER, TREASURY] = [GENESIS_ACCOUNTS, GENESIS_ACCOUNTS + 1];
export const [SUPPLY, POST_FUND] = [388_031_775_139, 923_210_316];

export const userOf = (rank: number): number => WITNESSES - 1 + rank;

export function nameOf(account: number): string {
  if (account < WITNESSES) return `witness${account}`;
  return account < FOUNDER ? `user-${account - WITNESSES + 1}` : ["initblurt", "blurt.dao"][account - FOUNDER];
}

/** In thousandths. An active account can afford all that it does in 200 million blocks. */
export function genesisOf(account: number): { balance: number; power: number } {
  const [random, rank] = [seededRandom(account), account - WITNESSES + 1];
  if (rank < 1) return { balance: 0, power: Math.floor(3e8 * random()) };
  if (rank <= ACTIVE) return { balance: Math.floor(3e9 / rank + 1.5e7), power: Math.floor(4e9 / rank) };
  return { balance: Math.floor(3e5 * random() ** 8), power: Math.floor(8e5 * random() ** 8) };
}

export class Shape {
  /** The block that each hardfork ends. The first stretch has no fees, and elects the witnesses. */
  readonly hardforks: number[];

  constructor(readonly blocks: number) {
    this.hardforks = HARDFORKS.map((block, place) => STRETCH + place + Math.floor((block * blocks) / MAINNET_BLOCKS));
  }

  /** Whose rules hold in this block. */
  hardforkAt(block: number): number {
    return this.hardforks.findLastIndex((ends) => ends < block) + 1;
  }

  eventsPerBlock(block: number): number {
    return EVENTS_BY_YEAR[Math.floor(((block - 1) * EVENTS_BY_YEAR.length) / this.blocks)] ?? 0;
  }
}
