import type { AccountPositions, Amounts } from "../../contract/ledger.ts";
import { BLURT, fromUnits, VESTS } from "../../events/amounts.ts";
import { formatTime } from "../../events/time.ts";
import { BALANCES, type Balances, type Changes, FIELDS, RATE } from "../../ledger/balances.ts";
import type { Positions } from "../../ledger/state.ts";

export function describeAmounts(balances: Balances): Amounts;
export function describeAmounts(changes: Changes): Partial<Amounts>;
export function describeAmounts(changes: Changes): Partial<Amounts> {
  const amounts: Partial<Amounts> = {};
  for (const field of FIELDS) {
    const units = changes[field];
    if (units !== undefined) amounts[field] = fromUnits(units, BALANCES[field]);
  }
  return amounts;
}

export function describeRate(rate: bigint): string {
  return fromUnits(rate, RATE);
}

export function describePositions(
  account: string,
  positions: Positions,
): Omit<AccountPositions, "account" | "indexer" | "block_num"> {
  const { powerDown, expiringDelegations = [] } = positions;
  return {
    delegations_out: byKey(positions.delegationsOut).map(([delegatee, vests]) => ({
      delegator: account,
      delegatee,
      vesting_shares: fromUnits(vests, VESTS),
    })),
    delegations_in: byKey(positions.delegationsIn).map(([delegator, vests]) => ({
      delegator,
      delegatee: account,
      vesting_shares: fromUnits(vests, VESTS),
    })),
    expiring_delegations: expiringDelegations.map(({ vests, expiration }) => ({
      vesting_shares: fromUnits(vests, VESTS),
      expiration: formatTime(expiration),
    })),
    savings_withdrawals: byKey(positions.savingsWithdrawals).map(([request_id, { to, amount, memo, complete }]) => ({
      request_id,
      to,
      amount: fromUnits(amount, BLURT),
      memo,
      complete: formatTime(complete),
    })),
    escrows: byKey(positions.escrows).map(([escrow_id, escrow]) => ({
      escrow_id,
      to: escrow.to,
      agent: escrow.agent,
      blurt_balance: fromUnits(escrow.amount, BLURT),
      pending_fee: fromUnits(escrow.fee, BLURT),
      ratification_deadline: formatTime(escrow.ratificationDeadline),
      escrow_expiration: formatTime(escrow.expiration),
      to_approved: escrow.toApproved,
      agent_approved: escrow.agentApproved,
      disputed: escrow.disputed,
    })),
    withdraw_routes: byKey(positions.routes).map(([to_account, { percent, autoVest }]) => ({
      to_account,
      percent,
      auto_vest: autoVest,
    })),
    power_down: powerDown
      ? {
          weekly_amount: fromUnits(powerDown.weekly, VESTS),
          next_date: formatTime(powerDown.next),
          remaining: fromUnits(powerDown.left, VESTS),
        }
      : null,
  };
}

function byKey<Key, Value>(map: Map<Key, Value> | undefined): [Key, Value][] {
  return [...(map ?? [])].sort(([a], [b]) => (a < b ? -1 : 1));
}
