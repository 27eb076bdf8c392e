// The vesting fund, which sets the price of VESTS, and all else that changes the supply.
import type { Cause, Journal } from "./journal.ts";
import { type Chain, NULL_ACCOUNT, TREASURY } from "./state.ts";

// The yearly inflation is in hundredths of a percent.
const BLOCKS_A_YEAR_TIMES_10_000 = 105_120_000_000n;
const BACKUP_WEIGHT = 5n;
// An estimated fund is so large that nothing in one block moves its price.
const ESTIMATED_SCALE = 10n ** 15n;

export const FUND_DIFFERS = "the vesting fund is not what the known rules give";

export function powerUp(chain: Chain, blurt: bigint): bigint {
  const vests = (blurt * chain.shares) / chain.fund;
  addToFund(chain, blurt, vests);
  return vests;
}

export function addToFund(chain: Chain, blurt: bigint, vests: bigint): void {
  chain.fund += blurt;
  chain.shares += vests;
  if (chain.fund > 0n && chain.shares > 0n) return;
  // Only a chain whose figures make no sense gets here. The next producer's reward sets the price again.
  Object.assign(chain, { fund: ESTIMATED_SCALE, shares: 1000n * ESTIMATED_SCALE, fundTracked: false });
}

/** A reward states only its VESTS. 0.001 BLURT buys hundreds of units, so only one amount can have bought them. */
export function payReward(
  journal: Journal,
  cause: Cause,
  name: string,
  vests: bigint,
  liquid: bigint,
  field: "balance" | "reward_blurt_balance",
): void {
  const { chain } = journal;
  const shares = chain.shares + chain.pendingShares;
  const cost = shares > 0n ? (vests * (chain.fund + chain.pendingFund) + shares - 1n) / shares : 0n;
  chain.postFund -= cost + liquid;
  addToPending(journal, name, cost, vests);
  journal.post(cause, name, { reward_vesting_balance: vests, [field]: liquid });
}

export function claimRewards(journal: Journal, cause: Cause, name: string, liquid: bigint, vests: bigint): void {
  const { balances, rewardBacking } = journal.accountOf(name);
  const pending = balances.reward_vesting_balance;
  const backing = pending > 0n ? (vests * rewardBacking) / pending : 0n;
  addToPending(journal, name, -backing, -vests);
  addToFund(journal.chain, backing, vests);
  journal.post(cause, name, {
    balance: liquid,
    reward_blurt_balance: -liquid,
    vesting_shares: vests,
    reward_vesting_balance: -vests,
  });
  journal.weigh(name, vests);
}

function addToPending({ chain, accountOf }: Journal, name: string, blurt: bigint, vests: bigint): void {
  accountOf(name).rewardBacking += blurt;
  chain.pendingFund += blurt;
  chain.pendingShares += vests;
}

/** Whatever has reached `null` leaves the supply. */
export function burn(journal: Journal): void {
  const { chain } = journal;
  const { balances, rewardBacking } = journal.accountOf(NULL_ACCOUNT);
  const { balance, savings_balance, reward_blurt_balance, vesting_shares, reward_vesting_balance } = balances;
  if (!(balance || savings_balance || reward_blurt_balance || vesting_shares || reward_vesting_balance)) return;
  const worth = (vesting_shares * chain.fund) / chain.shares;
  chain.supply -= balance + savings_balance + reward_blurt_balance + rewardBacking + worth;
  addToFund(chain, -worth, -vesting_shares);
  addToPending(journal, NULL_ACCOUNT, -rewardBacking, -reward_vesting_balance);
  journal.post({ kind: "burn", place: 0 }, NULL_ACCOUNT, {
    balance: -balance,
    savings_balance: -savings_balance,
    reward_blurt_balance: -reward_blurt_balance,
    vesting_shares: -vesting_shares,
    reward_vesting_balance: -reward_vesting_balance,
  });
}

function splitOf(issue: bigint) {
  const [posts, vesting, treasury] = [(issue * 65n) / 100n, (issue * 15n) / 100n, issue / 10n];
  const share = (issue - posts - vesting - treasury) * 21n;
  return { posts, vesting, treasury, elected: share / 25n, backup: (share * BACKUP_WEIGHT) / 25n };
}

// Arithmetic on big integers is slow, and the issue stays the same for thousands of blocks: while the supply is in a range.
let split = { ...splitOf(0n), yearly: 0, lowest: 0n, beyond: 0n };

function splitAt(block: number, supply: bigint): typeof split {
  const yearly = Math.max(978 - Math.floor(block / 250_000), 95);
  if (yearly === split.yearly && supply >= split.lowest && supply < split.beyond) return split;
  const issue = (supply * BigInt(yearly)) / BLOCKS_A_YEAR_TIMES_10_000;
  const beyond = ((issue + 1n) * BLOCKS_A_YEAR_TIMES_10_000) / BigInt(yearly);
  split = { ...splitOf(issue), yearly, lowest: supply, beyond };
  return split;
}

/** A block's new funds. The producer's reward checks the tracked fund, and where that fails it gives the price. Returns the treasury's part. */
export function inflate(journal: Journal, producer: string, vests: bigint): bigint {
  const { chain, block, accountOf } = journal;
  const parts = splitAt(block, chain.supply);
  const { posts, vesting, elected, backup } = parts;
  let { treasury } = parts;
  chain.fund += vesting;
  // The pay is a whole number of thousandths, so even a price that is a little off tells which.
  const pay = (2n * vests * chain.fund + chain.shares) / (2n * chain.shares);
  const expected = pay === elected || pay === backup;
  chain.fundTracked &&= expected && (pay * chain.shares) / chain.fund === vests;
  if (chain.fundTracked) {
    addToFund(chain, pay, vests);
  } else {
    journal.estimate(expected ? FUND_DIFFERS : "a producer's reward is not what the known inflation gives");
    // The treasury gets as much as the witnesses do on average.
    if (!expected) treasury = (pay * 25n) / (pay > 3n * elected ? 21n * BACKUP_WEIGHT : 21n);
    if (pay > 0n) {
      chain.fund = 2n * pay * ESTIMATED_SCALE;
      // The VESTS were rounded down, so by half a unit on average.
      chain.shares = (2n * vests + 1n) * ESTIMATED_SCALE;
    }
  }
  chain.supply += posts + vesting + treasury + pay;
  chain.postFund += posts;
  accountOf(TREASURY).balances.balance += treasury;
  accountOf(producer).balances.vesting_shares += vests;
  journal.weigh(producer, vests);
  return treasury;
}
