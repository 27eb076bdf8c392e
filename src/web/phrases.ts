// The wording that the ledger's rows and the history's have in common.

export type Side = "own" | "out" | "in";

/** The sentences for funds that moved, as seen from this side. `other` is the other party's @name. */
export function phrasesFor(side: Side, amount: string, other: string) {
  const by = (own: string, sent: string, received: string): string => ({ own, out: sent, in: received })[side];
  const whom = side === "own" ? "self" : other;
  const inEscrow = `Put ${amount} in escrow for ${whom}`;
  const sent = `Sent ${amount} to ${whom}`;
  return {
    transfer: by(sent, sent, `Received ${amount} from ${other}`),
    transfer_to_savings: by(
      `Moved ${amount} to savings`,
      `Sent ${amount} to ${other}'s savings`,
      `Received ${amount} into savings from ${other}`,
    ),
    transfer_from_savings: by(
      `Asked to withdraw ${amount} from savings`,
      `Asked to send ${amount} from savings to ${other}`,
      `${other} asked to send ${amount} from their savings`,
    ),
    cancel_transfer_from_savings: `Cancelled the withdrawal of ${amount} from savings${side === "own" ? "" : ` to ${other}`}`,
    fill_transfer_from_savings: by(
      `Withdrew ${amount} from savings`,
      `Sent ${amount} from savings to ${other}`,
      `Received ${amount} from ${other}'s savings`,
    ),
    transfer_to_vesting: by(
      `Powered up ${amount}`,
      `Powered up ${amount} for ${other}`,
      `Received ${amount} as a power-up from ${other}`,
    ),
    fill_vesting_withdraw: by(
      `Powered down ${amount}`,
      `Powered down ${amount}, routed to ${other}`,
      `Received ${amount} from ${other}'s power-down`,
    ),
    return_vesting_delegation: `${amount} came back from a delegation`,
    escrow_transfer: by(inEscrow, inEscrow, `${other} put ${amount} in escrow`),
    escrow_release: by(
      `Got ${amount} back from escrow`,
      `Paid ${amount} from escrow to ${other}`,
      `Received ${amount} from ${other}'s escrow`,
    ),
    claim_reward_balance: `Claimed ${amount} of earlier rewards`,
    author_reward: `Earned ${amount} for writing`,
    curation_reward: `Earned ${amount} for curating`,
    interest: `Earned ${amount} of interest`,
    proposal_pay: by(
      `Paid ${amount} to self for a proposal`,
      `Paid ${amount} to ${other} for a proposal`,
      `Earned ${amount} from a proposal`,
    ),
  };
}
