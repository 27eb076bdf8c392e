import type { WalletEvent } from "../client/index.ts";
import { TREASURY } from "../ledger/state.ts";
import type { Details } from "./event-details.ts";
import { phrasesFor } from "./phrases.ts";
import { isZero, quantity } from "./wording.ts";

/** A proposal may pay the treasury, which pays all proposals. That is no income. */
export function isTreasuryPayingItself({ op_type, account }: WalletEvent): boolean {
  return op_type === "proposal_pay" && account === TREASURY;
}

/** Who did what, with how much. It is true without `details` too, but says less. */
export function describeEvent(event: WalletEvent, details: Details = {}): string {
  const { role, amount, vesting_amount } = event;
  const other = `@${event.counterparty}`;
  const [blurt, vests] = [quantity(amount ?? "", "BLURT"), quantity(vesting_amount ?? "", "VESTS")];
  const both = isZero(amount) ? vests : isZero(vesting_amount) ? blurt : `${blurt} and ${vests}`;
  const post = `@${event.author}/${event.permlink}`;
  const isOwn = event.counterparty === event.account || isTreasuryPayingItself(event);
  const side = isOwn ? "own" : role === "sender" || role === "delegator" ? "out" : "in";
  const say = (moved: string) => phrasesFor(side, moved, other);
  const { escrow, origin } = details;
  switch (event.op_type) {
    case "transfer":
    case "transfer_to_savings":
    case "fill_transfer_from_savings":
    case "transfer_to_vesting":
    case "interest":
    case "proposal_pay":
      return say(blurt)[event.op_type];
    case "transfer_from_savings":
      if (details.effect === "moved_out")
        return `${say(blurt).fill_transfer_from_savings}, paid after the waiting time`;
      return say(blurt)[event.op_type];
    case "cancel_transfer_from_savings": {
      if (!origin) return "Cancelled a withdrawal from savings";
      const asked = quantity(origin.amount ?? "", "BLURT");
      return phrasesFor(origin.counterparty === event.account ? "own" : "out", asked, `@${origin.counterparty}`)[
        event.op_type
      ];
    }
    case "withdraw_vesting":
      return isZero(vesting_amount) ? "Stopped powering down" : `Started to power down ${vests}`;
    case "fill_vesting_withdraw": {
      if (!isOwn) return say(amount ? blurt : vests)[event.op_type];
      const kept = amount
        ? `${say(vests)[event.op_type]} to ${blurt}`
        : `Routed ${vests} of a power-down back to Blurt Power`;
      const routed = details.routed?.map(
        (fill) => `${quantity(fill.vesting_amount ?? "", "VESTS")} to @${fill.account}`,
      );
      if (!routed?.length) return kept;
      return `${isZero(vesting_amount) ? "Kept nothing of a power-down" : kept}, and routed ${routed.join(", ")}`;
    }
    case "delegate_vesting_shares": {
      const whom = isOwn ? "self" : other;
      if (isZero(vesting_amount))
        return side === "in" ? `${other} ended their delegation` : `Ended the delegation to ${whom}`;
      return side === "in" ? `${other} set their delegation at ${vests}` : `Set the delegation to ${whom} at ${vests}`;
    }
    case "return_vesting_delegation":
    case "claim_reward_balance":
      return say(both)[event.op_type];
    case "author_reward":
      return `${say(both).author_reward} ${post}${isZero(amount) ? "" : " as reported: the BLURT may not have been paid"}`;
    case "curation_reward":
      return `${say(both)[event.op_type]} ${post}`;
    case "comment_benefactor_reward":
      return `Earned ${both} as a beneficiary of ${post}`;
    case "escrow_transfer":
      return (
        say(blurt)[event.op_type] +
        (escrow ? `, with @${escrow.agent} as agent for a fee of ${quantity(escrow.fee ?? "", "BLURT")}` : "")
      );
    case "escrow_approve":
    case "escrow_dispute":
      return describeRuling(event, details);
    case "escrow_release":
      return say(blurt)[event.op_type] + (escrow ? `, released by @${escrow.who}` : "");
  }
}

/** No account is named twice. */
function describeRuling({ op_type, role, counterparty }: WalletEvent, { escrow, origin }: Details): string {
  const held = origin ? ` of ${quantity(origin.amount ?? "", "BLURT")}` : "";
  const party = `${role === "sender" ? "for" : "from"} ${escrow?.who === counterparty ? "them" : `@${counterparty}`}`;
  const isDispute = op_type === "escrow_dispute";
  if (!escrow) return `${isDispute ? "A dispute over" : "A decision on"} the escrow${held} ${party}`;
  const actor = `${escrow.who === escrow.agent ? "The agent " : ""}@${escrow.who}`;
  return `${actor} ${isDispute ? "disputed" : escrow.approve ? "approved" : "rejected"} the escrow${held} ${party}`;
}
