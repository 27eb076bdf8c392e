import { addUp, type Totals } from "../contract/answers.ts";
import { toUnits } from "../events/amounts.ts";
import type { RewardPart, WalletEvent } from "../events/event.ts";
import { REWARD_TYPES, type RewardType } from "../events/operations.ts";
import { extendChain } from "./encoding.ts";
import { type Hash, ZERO_HASH } from "./hash.ts";

export interface AccountState {
  count: number;
  head: string;
  /** Count, BLURT and VESTS in their smallest units, for each of `REWARD_TYPES`. */
  rewards: bigint[];
}

export function emptyState(): AccountState {
  return { count: 0, head: ZERO_HASH, rewards: REWARD_TYPES.flatMap(() => [0n, 0n, 0n]) };
}

export function applyEvent(state: AccountState, event: WalletEvent, encoded: string, hash: Hash): void {
  state.count++;
  state.head = extendChain(state.head, encoded, hash);
  const at = 3 * REWARD_TYPES.indexOf(event.op_type as RewardType);
  if (at < 0) return;
  const { rewards } = state;
  rewards[at] = (rewards[at] as bigint) + 1n;
  if (event.amount !== null) rewards[at + 1] = (rewards[at + 1] as bigint) + toUnits(event.amount);
  rewards[at + 2] = (rewards[at + 2] as bigint) + toUnits(event.vesting_amount);
}

export function stateHash({ count, head, rewards }: AccountState, hash: Hash): string {
  return hash(`state:${count}:${head}:${rewards.join()}`);
}

/** From an account state's `rewards`. */
export function rewardPartsOf(rewards: readonly bigint[]): RewardPart[] {
  return REWARD_TYPES.map((type, index) => ({
    type,
    count: Number(rewards[3 * index] ?? 0),
    amount: rewards[3 * index + 1] ?? 0n,
    vesting: rewards[3 * index + 2] ?? 0n,
  }));
}

export function totalsOf({ rewards }: AccountState): Totals {
  return addUp(rewardPartsOf(rewards));
}
