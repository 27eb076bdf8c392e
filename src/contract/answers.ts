import { BLURT, fromUnits, VESTS } from "../events/amounts.ts";
import type { RewardPart, WalletEvent } from "../events/event.ts";
import type { RewardType } from "../events/operations.ts";
import { formatTime, type Period } from "../events/time.ts";

/** The gap-free blocks over which an answer is exact. */
export interface Covered {
  first_block: number;
  indexed_block: number;
}

export interface Page {
  account: string;
  items: (WalletEvent & { id: string })[];
  next_cursor: string | null;
  indexer: Covered;
}

export interface VestingTotal {
  vesting_amount: string;
  vesting_symbol: "VESTS";
  count: number;
}

export interface RewardTotal extends VestingTotal {
  amount: string;
  symbol: "BLURT";
}

export interface AuthorTotal extends RewardTotal {
  /** The part of `amount` that the chain reported under hardfork 6 and never paid. Null where that is not known. */
  uncredited_amount: string | null;
}

export interface Totals {
  author_reward: AuthorTotal;
  curation_reward: VestingTotal;
  comment_benefactor_reward: RewardTotal;
  claim_reward_balance: RewardTotal;
}

export interface RewardTotals {
  account: string;
  from?: string;
  to?: string;
  totals: Totals;
  indexer: Covered;
}

export interface SeriesPoint {
  /** The start of the day, week or month. */
  start: string;
  totals: Totals;
}

export interface RewardSeries extends Omit<RewardTotals, "totals"> {
  interval: string;
  series: SeriesPoint[];
}

export interface Status extends Covered {
  first_time: string;
  indexed_time: string;
  complete: boolean;
  head_block?: number;
  lag_blocks?: number;
  lag_seconds: number;
  /** The last block that the ledger has booked, or 0. */
  ledger_block: number;
}

export function addUp(parts: readonly RewardPart[]): Totals {
  const total = (type: RewardType): RewardTotal => {
    let [amount, vesting, count] = [0n, 0n, 0];
    for (const part of parts) {
      if (part.type !== type) continue;
      amount += part.amount;
      vesting += part.vesting;
      count += part.count;
    }
    return {
      amount: fromUnits(amount, BLURT),
      symbol: "BLURT",
      vesting_amount: fromUnits(vesting, VESTS),
      vesting_symbol: "VESTS",
      count,
    };
  };
  const { vesting_amount, vesting_symbol, count } = total("curation_reward");
  return {
    author_reward: Object.assign(total("author_reward"), { uncredited_amount: addUncredited(parts) }),
    curation_reward: { vesting_amount, vesting_symbol, count },
    comment_benefactor_reward: total("comment_benefactor_reward"),
    claim_reward_balance: total("claim_reward_balance"),
  };
}

function addUncredited(parts: readonly RewardPart[]): string | null {
  let units = 0n;
  for (const { type, amount, uncredited } of parts) {
    if (type !== "author_reward" || amount === 0n) continue;
    if (uncredited === undefined) return null;
    units += uncredited;
  }
  return fromUnits(units, BLURT);
}

/** The ends of a period that were asked for. */
export function describePeriod({ from, to }: Period): { from?: string; to?: string } {
  return {
    ...(Number.isFinite(from) && { from: formatTime(from) }),
    ...(Number.isFinite(to) && { to: formatTime(to) }),
  };
}
