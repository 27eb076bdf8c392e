// What each wallet operation moves. A rule is given the operation's first event.
import { toUnits } from "../events/amounts.ts";
import type { IndexedEvent } from "../events/event.ts";
import type { OpType } from "../events/operations.ts";
import { DAY_SECONDS } from "../events/time.ts";
import { approveEscrow, disputeEscrow, openEscrow, releaseEscrow } from "./escrow.ts";
import { claimRewards, payReward, powerUp } from "./fund.ts";
import type { Cause, Journal } from "./journal.ts";
import { startPowerDown } from "./power-down.ts";
import { TREASURY } from "./state.ts";

const SAVINGS_SECONDS = 3 * DAY_SECONDS;
const DELEGATION_RETURN_SECONDS = 5 * DAY_SECONDS;
/** Before this hardfork, the liquid part of an author's reward was reported but never credited. */
export const LIQUID_REWARDS_HARDFORK = 7;

type Rule = (journal: Journal, cause: Cause, event: IndexedEvent) => void;

const blurtOf = (event: IndexedEvent): bigint => toUnits(event.amount);
const vestsOf = (event: IndexedEvent): bigint => toUnits(event.vesting_amount);
const otherOf = (event: IndexedEvent): string => event.counterparty as string;

/** Power-down payments are booked together, by `payPowerDowns`. */
export const EVENT_RULES: Record<Exclude<OpType, "fill_vesting_withdraw">, Rule> = {
  transfer: (journal, cause, event) => journal.pay(cause, event.account, otherOf(event), blurtOf(event)),
  proposal_pay: (journal, cause, event) => journal.pay(cause, TREASURY, event.account, blurtOf(event)),
  interest(journal, cause, event) {
    journal.chain.supply += blurtOf(event);
    journal.post(cause, event.account, { balance: blurtOf(event) });
  },

  transfer_to_savings: (journal, cause, event) =>
    journal.move(cause, event.account, { balance: -blurtOf(event) }, otherOf(event), {
      savings_balance: blurtOf(event),
    }),
  transfer_from_savings(journal, cause, event) {
    const amount = blurtOf(event);
    const request = {
      to: otherOf(event),
      amount,
      memo: event.memo ?? "",
      complete: journal.chain.time + SAVINGS_SECONDS,
    };
    journal.positions.set(["savings_withdrawals", event.account, event.request_id as number], request);
    journal.post(cause, event.account, { savings_balance: -amount, pending_savings_balance: amount }, request.to);
  },
  cancel_transfer_from_savings(journal, cause, event) {
    const { amount = 0n, to = null } = closeWithdrawal(journal, event.account, event) ?? {};
    journal.post(cause, event.account, { savings_balance: amount, pending_savings_balance: -amount }, to);
  },
  fill_transfer_from_savings(journal, cause, event) {
    // A low-memory node leaves the memo out of the payment, but not out of the request.
    const { amount = 0n, memo = cause.memo } = closeWithdrawal(journal, otherOf(event), event) ?? {};
    journal.move({ ...cause, memo }, otherOf(event), { pending_savings_balance: -amount }, event.account, {
      balance: blurtOf(event),
    });
  },

  transfer_to_vesting(journal, cause, event) {
    const guessed = !journal.chain.fundTracked;
    const vests = powerUp(journal.chain, blurtOf(event));
    journal.move({ ...cause, guessed }, event.account, { balance: -blurtOf(event) }, otherOf(event), {
      vesting_shares: vests,
    });
    journal.weigh(otherOf(event), vests);
  },
  withdraw_vesting: startPowerDown,
  delegate_vesting_shares: delegate,
  return_vesting_delegation(journal, cause, event) {
    const { expiring } = journal.accountOf(event.account);
    if (expiring && expiring.returned < expiring.lowered)
      journal.positions.set(["expiring_delegations", event.account, expiring.returned++], undefined);
    journal.post(cause, event.account, { delegated_vesting_shares: -vestsOf(event) });
  },

  curation_reward: (journal, cause, event) => payReward(journal, cause, event.account, vestsOf(event), 0n, "balance"),
  comment_benefactor_reward: (journal, cause, event) =>
    payReward(journal, cause, event.account, vestsOf(event), blurtOf(event), "balance"),
  author_reward(journal, cause, event) {
    const credited = journal.chain.hardfork >= LIQUID_REWARDS_HARDFORK ? blurtOf(event) : 0n;
    payReward(journal, cause, event.account, vestsOf(event), credited, "reward_blurt_balance");
  },
  claim_reward_balance: (journal, cause, event) =>
    claimRewards(journal, cause, event.account, blurtOf(event), vestsOf(event)),

  escrow_transfer: openEscrow,
  escrow_approve: approveEscrow,
  escrow_dispute: disputeEscrow,
  escrow_release: releaseEscrow,
};

function closeWithdrawal(journal: Journal, owner: string, { request_id }: IndexedEvent) {
  const request = journal.positions.get("savings_withdrawals", owner, request_id as number);
  if (request) journal.positions.set(["savings_withdrawals", owner, request_id as number], undefined);
  else journal.estimate("an operation names a savings withdrawal that is not open");
  return request;
}

/** The operation states the new total. A decrease leaves the delegatee at once, and reaches the delegator days later. */
function delegate(journal: Journal, cause: Cause, event: IndexedEvent): void {
  const [from, to, total] = [event.account, otherOf(event), vestsOf(event)];
  const { positions, chain } = journal;
  const change = total - (positions.get("delegations_out", from, to) ?? 0n);
  positions.set(["delegations_out", from, to], total || undefined);
  positions.set(["delegations_in", to, from], total || undefined);
  if (change < 0n) {
    const delegator = journal.accountOf(from);
    delegator.expiring ??= { lowered: 0, returned: 0 };
    const expiration = chain.time + DELEGATION_RETURN_SECONDS;
    positions.set(["expiring_delegations", from, delegator.expiring.lowered++], { vests: -change, expiration });
  }
  journal.move(cause, from, { delegated_vesting_shares: change > 0n ? change : 0n }, to, {
    received_vesting_shares: change,
  });
}
