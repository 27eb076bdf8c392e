// A chain that stands still, on a node that lists no reversible block: the virtual operations of its last blocks stay unknown.
import { type Changes, plus } from "../ledger/balances.ts";
import { TREASURY } from "../ledger/state.ts";
import { GUESSED_VESTS } from "../ledger/sums.ts";
import type { ReadAccount } from "./account.ts";
import type { AheadBlock } from "./ahead.ts";
import type { Candidate } from "./compare.ts";
import type { State } from "./timeline.ts";

const BACKUP_WEIGHT = 5;

/** Takes out of the node's figures what only those operations can have added: rewards, returned delegations and pay. */
export function discountUnlisted(account: ReadAccount, unlisted: readonly AheadBlock[]): void {
  const newest = account.states.at(-1) as State;
  const {
    reward_blurt_balance = 0n,
    reward_vesting_balance = 0n,
    delegated_vesting_shares = 0n,
    vesting_shares = 0n,
  } = account.restAt(newest);
  const own = unlisted.filter(({ production }) => production.producer === account.name);
  const mostPay = BigInt(own.reduce((sum, { production }) => sum + BACKUP_WEIGHT * production.producerVests, 0));
  const isPay = -mostPay <= vesting_shares && vesting_shares <= mostPay && newest.sums[GUESSED_VESTS] === 0n;
  const unseen: Changes = {
    ...(reward_blurt_balance > 0n && { reward_blurt_balance }),
    ...(reward_vesting_balance > 0n && { reward_vesting_balance }),
    ...(delegated_vesting_shares < 0n && { delegated_vesting_shares }),
    ...(isPay && { vesting_shares }),
  };
  account.reported = plus(account.reported, unseen, -1n);
}

/**
 * Of what is left unexplained, only missing BLURT cannot be their doing. The treasury also pays proposals, but under
 * unknown rules its own drift outweighs that.
 */
export function mayBeUnlisted(name: string, { findings }: Candidate, rulesAreKnown: boolean): boolean {
  return Object.entries(findings.at(-1)?.unexplained ?? {}).some(
    ([field, units]) => field !== "balance" || (name === TREASURY ? rulesAreKnown : units > 0n),
  );
}
