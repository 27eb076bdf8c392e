import { toUnits } from "../events/amounts.ts";
import type { WalletEvent } from "../events/event.ts";
import { OPERATIONS, type OpType } from "../events/operations.ts";

/**
 * What an event did to all that its account owns: balance, savings, Blurt Power, unclaimed rewards and escrow.
 * Only the first four change that, and of the events that tell of the same funds, only one has such an effect.
 */
export type Effect = "earned" | "moved_in" | "moved_out" | "routed_out" | "moved_within" | "announced";

/** `filled` matters only where `dependsOnFill` says so. */
export function effectOf(event: WalletEvent, filled: boolean): Effect {
  const own = event.counterparty === event.account;
  switch (event.op_type) {
    case "author_reward":
    case "curation_reward":
    case "comment_benefactor_reward":
    case "interest":
    case "proposal_pay":
      return "earned";
    case "transfer":
    case "transfer_to_savings":
    case "transfer_to_vesting":
    case "fill_transfer_from_savings":
    case "fill_vesting_withdraw":
    case "escrow_release":
      return own ? "moved_within" : event.role === "sender" ? "moved_out" : "moved_in";
    case "claim_reward_balance":
      return "moved_within";
    // Funds in escrow stay the sender's until they are released: a refund has no operation.
    case "escrow_transfer":
      return event.role === "sender" ? "moved_within" : "announced";
    case "transfer_from_savings":
      return filled && dependsOnFill(event) ? "moved_out" : "announced";
    case "cancel_transfer_from_savings":
    case "withdraw_vesting":
    case "delegate_vesting_shares":
    case "return_vesting_delegation":
    case "escrow_approve":
    case "escrow_dispute":
      return "announced";
  }
}

/** A savings withdrawal to someone else. Its fill is in the receiver's history alone, so the request stands for it. */
export function dependsOnFill(event: WalletEvent): boolean {
  return event.op_type === "transfer_from_savings" && event.role === "sender" && event.counterparty !== event.account;
}

/** Where to look for the first event after a savings withdrawal's request that has its id. */
export interface EndingSearch {
  type: OpType;
  account: string;
  counterparty?: string;
  lastBlock: number;
}

/** Whether a savings withdrawal was paid. A request's id is used again, so what ends it first counts. */
export async function wasFilled(
  { account, counterparty }: WalletEvent,
  findFirst: (search: EndingSearch) => Promise<WalletEvent | undefined>,
): Promise<boolean> {
  const lastBlock = Number.POSITIVE_INFINITY;
  const cancel = await findFirst({ type: "cancel_transfer_from_savings", account, lastBlock });
  const fill = await findFirst({
    type: "fill_transfer_from_savings",
    account: counterparty as string,
    counterparty: account,
    // A block's fills come after its transactions.
    lastBlock: cancel ? cancel.block_num - 1 : lastBlock,
  });
  return fill !== undefined;
}

export function isOwnPowerDown(event: WalletEvent): boolean {
  return event.op_type === "fill_vesting_withdraw" && event.counterparty === event.account;
}

/**
 * What a power-down paid to other accounts, which only they have an event for; empty if it paid them nothing.
 * The node ends every payment with one to the owner, even of nothing, so that event stands for them.
 */
export function routedAway(own: WalletEvent, eventsOfBlock: readonly WalletEvent[]): WalletEvent[] {
  const fills = eventsOfBlock.filter(
    (event) => event.op_type === "fill_vesting_withdraw" && event.counterparty === own.account,
  );
  if (fills.some((fill) => isOwnPowerDown(fill) && fill.block_seq > own.block_seq)) return [];
  const routed = fills.filter((fill) => !isOwnPowerDown(fill));
  return routed.some((fill) => toUnits(fill.vesting_amount) > 0n) ? routed : [];
}

/** The receiver's event of an operation whose two parties are one account. */
export function isSecondSideOfOwn(event: WalletEvent): boolean {
  return event.counterparty === event.account && OPERATIONS[event.op_type].parties[1]?.[1] === event.role;
}
