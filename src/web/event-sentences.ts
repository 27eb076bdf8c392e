import type { WalletEvent } from "../client/index.ts";
import type { Details } from "./event-details.ts";
import { isZero, quantity } from "./wording.ts";

/** Who did what, with how much. It is true without `details` too, but says less. */
export function describeEvent(event: WalletEvent, details: Details = {}): string {
  const { role, amount, vesting_amount } = event;
  const other = `@${event.counterparty}`;
  const [blurt, vests] = [quantity(amount ?? "", "BLURT"), quantity(vesting_amount ?? "", "VESTS")];
  const both = isZero(amount) ? vests : isZero(vesting_amount) ? blurt : `${blurt} and ${vests}`;
  const post = `@${event.author}/${event.permlink}`;
  const isOwn = event.counterparty === event.account;
  const side = (own: string, sent: string, received: string): string =>
    isOwn ? own : role === "sender" || role === "delegator" ? sent : received;
  const { escrow, origin } = details;
  const held = origin ? ` of ${quantity(origin.amount ?? "", "BLURT")}` : "";
  const theEscrow = `the escrow${held} ${role === "sender" ? "for" : "from"} ${other}`;
  const actor = escrow?.who === escrow?.agent ? `The agent @${escrow?.who}` : `@${escrow?.who}`;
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
      if (details.effect === "moved_out") return `Sent ${blurt} from savings to ${other}, paid after the waiting time`;
      return side(
        `Asked to withdraw ${blurt} from savings`,
        `Asked to send ${blurt} from savings to ${other}`,
        `${other} asked to send ${blurt} from their savings`,
      );
    case "cancel_transfer_from_savings":
      if (!origin) return "Cancelled a withdrawal from savings";
      return `Cancelled the withdrawal${held} from savings${origin.counterparty === event.account ? "" : ` to @${origin.counterparty}`}`;
    case "fill_transfer_from_savings":
      return isOwn ? `Withdrew ${blurt} from savings` : `Received ${blurt} from ${other}'s savings`;
    case "transfer_to_vesting":
      return side(
        `Powered up ${blurt}`,
        `Powered up ${blurt} for ${other}`,
        `Received ${blurt} as Blurt Power from ${other}`,
      );
    case "withdraw_vesting":
      return isZero(vesting_amount) ? "Stopped powering down" : `Started to power down ${vests}`;
    case "fill_vesting_withdraw": {
      if (!isOwn) return `Received ${amount ? blurt : vests} from ${other}'s power-down`;
      const kept = amount ? `Powered down ${vests} to ${blurt}` : `Routed ${vests} of a power-down back to Blurt Power`;
      const routed = details.routed?.map(
        (fill) => `${quantity(fill.vesting_amount ?? "", "VESTS")} to @${fill.account}`,
      );
      if (!routed?.length) return kept;
      return `${isZero(vesting_amount) ? "Kept nothing of a power-down" : kept}, and routed ${routed.join(", ")}`;
    }
    case "delegate_vesting_shares":
      if (isZero(vesting_amount))
        return side(
          "Ended the delegation to self",
          `Ended the delegation to ${other}`,
          `${other} ended their delegation`,
        );
      return side(
        `Set the delegation to self at ${vests}`,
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
    case "proposal_pay":
      return `Earned ${blurt} from a proposal`;
    case "escrow_transfer":
      return (
        side(
          `Put ${blurt} in escrow for self`,
          `Put ${blurt} in escrow for ${other}`,
          `${other} put ${blurt} in escrow`,
        ) + (escrow ? `, with @${escrow.agent} as agent for a fee of ${quantity(escrow.fee ?? "", "BLURT")}` : "")
      );
    case "escrow_approve":
      return escrow
        ? `${actor} ${escrow.approve ? "approved" : "rejected"} ${theEscrow}`
        : `A decision on ${theEscrow}`;
    case "escrow_dispute":
      return escrow ? `${actor} disputed ${theEscrow}` : `A dispute over ${theEscrow}`;
    case "escrow_release":
      return (
        side(
          `Got ${blurt} back from escrow`,
          `Paid ${blurt} from escrow to ${other}`,
          `Received ${blurt} from ${other}'s escrow`,
        ) + (escrow ? `, released by @${escrow.who}` : "")
      );
  }
}
