import type { Effect, WalletEvent } from "../client/index.ts";
import type { Basis } from "../contract/ledger.ts";
import type { Field } from "../ledger/balances.ts";
import type { EntryKind } from "../ledger/entry.ts";

export const FIELD_LABELS: Record<Field, string> = {
  balance: "Liquid",
  savings_balance: "Savings",
  reward_blurt_balance: "Unclaimed BLURT",
  pending_savings_balance: "Leaving savings",
  escrow_balance: "In escrow",
  vesting_shares: "Blurt Power",
  reward_vesting_balance: "Unclaimed power",
  delegated_vesting_shares: "Lent",
  received_vesting_shares: "Borrowed",
};

export const KIND_LABELS: Record<EntryKind, string> = {
  opening: "Opening balance",
  transaction_fee: "Transaction fee",
  account_creation_fee: "Account creation fee",
  proposal_fee: "Proposal fee",
  escrow_fee: "Escrow agent's fee",
  escrow_refund: "Escrow refund",
  producer_reward: "Witness pay",
  treasury_funding: "Treasury funding",
  burn: "Burned",
  unexplained: "Unexplained difference from the node",
  transfer: "Transfer",
  transfer_to_savings: "Transfer to savings",
  transfer_from_savings: "Savings withdrawal requested",
  cancel_transfer_from_savings: "Savings withdrawal cancelled",
  fill_transfer_from_savings: "Savings withdrawal paid",
  transfer_to_vesting: "Power-up",
  withdraw_vesting: "Power-down set",
  fill_vesting_withdraw: "Power-down payment",
  delegate_vesting_shares: "Delegation",
  return_vesting_delegation: "Delegation returned",
  claim_reward_balance: "Rewards claimed",
  interest: "Interest",
  author_reward: "Author reward",
  curation_reward: "Curation reward",
  comment_benefactor_reward: "Beneficiary reward",
  escrow_transfer: "Escrow opened",
  escrow_approve: "Escrow approval",
  escrow_dispute: "Escrow disputed",
  escrow_release: "Escrow released",
  proposal_pay: "Proposal pay",
};

export function basisNote(basis: Basis): string {
  return basis === "estimated" ? " (estimated)" : "";
}

export const EFFECT_LABELS: Record<Effect, string> = {
  earned: "Earned",
  moved_in: "Came in",
  moved_out: "Went out",
  routed_out: "Routed to others",
  moved_within: "Own funds",
  announced: "Notice only",
};

/** Exact, with thousands set apart. */
export function quantity(decimal: string, symbol: string): string {
  return `${decimal.replace(/\B(?=(\d{3})+\.)/g, ",")} ${symbol}`;
}

export function isZero(decimal: string | null | undefined): boolean {
  return !/[1-9]/.test(decimal ?? "");
}

export function readableTime(timestamp: string): string {
  return timestamp.slice(0, 16).replace("T", " ");
}

export function sentenceFor(event: WalletEvent, effect: Effect): string {
  const { counterparty: other, role, amount, vesting_amount } = event;
  const [blurt, vests] = [quantity(amount ?? "", "BLURT"), quantity(vesting_amount ?? "", "VESTS")];
  const both = isZero(amount) ? vests : isZero(vesting_amount) ? blurt : `${blurt} and ${vests}`;
  const post = `@${event.author}/${event.permlink}`;
  const side = (own: string, sent: string, received: string): string =>
    other === event.account ? own : role === "sender" || role === "delegator" ? sent : received;
  switch (event.op_type) {
    case "transfer":
      return side(`Sent ${blurt} to self`, `Sent ${blurt} to ${other}`, `Received ${blurt} from ${other}`);
    case "transfer_to_savings":
      return side(
        `Moved ${blurt} to savings`,
        `Sent ${blurt} to ${other}'s savings`,
        `Received ${blurt} into savings from ${other}`,
      );
    case "transfer_from_savings":
      if (effect === "moved_out") return `Sent ${blurt} from savings to ${other}, paid after the waiting time`;
      return side(
        `Asked to withdraw ${blurt} from savings`,
        `Asked to send ${blurt} from savings to ${other}`,
        `${other} asked to send ${blurt} from their savings`,
      );
    case "cancel_transfer_from_savings":
      return "Cancelled a savings withdrawal";
    case "fill_transfer_from_savings":
      return side(`Withdrew ${blurt} from savings`, "", `Received ${blurt} from ${other}'s savings`);
    case "transfer_to_vesting":
      return side(
        `Powered up ${blurt}`,
        `Powered up ${blurt} for ${other}`,
        `Received ${blurt} as Blurt Power from ${other}`,
      );
    case "withdraw_vesting":
      return isZero(vesting_amount) ? "Stopped powering down" : `Started to power down ${vests}`;
    case "fill_vesting_withdraw":
      return side(
        `Powered down ${vests}${amount ? ` to ${blurt}` : ""}`,
        "",
        `Received ${amount ? blurt : vests} from ${other}'s power-down`,
      );
    case "delegate_vesting_shares":
      if (isZero(vesting_amount))
        return side(
          "Ended the delegation to self",
          `Ended the delegation to ${other}`,
          `${other} ended their delegation`,
        );
      return side(
        `Set a delegation to self at ${vests}`,
        `Set the delegation to ${other} at ${vests}`,
        `${other} set their delegation at ${vests}`,
      );
    case "return_vesting_delegation":
      return `${vests} came back from a delegation`;
    case "claim_reward_balance":
      return `Claimed ${both} of earlier rewards`;
    case "interest":
      return `Earned ${blurt} of interest`;
    case "author_reward":
      return `Earned ${both} for writing ${post}`;
    case "curation_reward":
      return `Earned ${vests} for curating ${post}`;
    case "comment_benefactor_reward":
      return `Earned ${both} as a beneficiary of ${post}`;
    case "escrow_transfer":
      return side(`Put ${blurt} in escrow`, `Put ${blurt} in escrow for ${other}`, `${other} put ${blurt} in escrow`);
    case "escrow_approve":
      return `The escrow with ${other} was approved or rejected`;
    case "escrow_dispute":
      return `The escrow with ${other} was disputed`;
    case "escrow_release":
      return side(
        `Got ${blurt} back from escrow`,
        `Paid ${blurt} from escrow to ${other}`,
        `Received ${blurt} from ${other}'s escrow`,
      );
    case "proposal_pay":
      return `Earned ${blurt} from a proposal`;
  }
}
