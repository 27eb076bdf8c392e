import type { LedgerEntry } from "../contract/ledger.ts";
import type { Field } from "../ledger/balances.ts";
import { amountOf } from "./worth.ts";

/** Who did what, with how much, from the entry alone. */
export function describeEntry(account: string, entry: LedgerEntry): string {
  const { changes, vesting_rate: rate } = entry;
  const other = `@${entry.counterparty}`;
  const fell = (field: Field): boolean => changes[field]?.startsWith("-") ?? false;
  const size = (field: Field): string => amountOf(field, changes[field]?.replace("-", "") ?? "", rate);
  /** The size of the first of these balances that changed. */
  const moved = (...fields: Field[]): string => {
    const field = fields.find((name) => changes[name]);
    return field ? size(field) : "nothing";
  };
  const isOwn = entry.counterparty === account;
  const side = (source: Field, own: string, sent: string, received: string): string =>
    isOwn ? own : fell(source) ? sent : received;
  const liquid = moved("balance");
  const all = (Object.keys(changes) as Field[])
    .filter((field) => !fell(field))
    .map(size)
    .join(" and ");
  const fee = (name: string): string =>
    fell("balance") ? `Paid ${name} of ${liquid}` : `Received ${name} of ${liquid} from ${other}`;
  switch (entry.kind) {
    case "opening":
      return "Opening balance, from before the chain's first block";
    case "unexplained":
      return "The node reported a different balance, for no known reason";
    case "transaction_fee":
      return fee("a transaction fee");
    case "account_creation_fee":
      return fee("an account creation fee");
    case "proposal_fee":
      return fee("a proposal fee");
    case "burn":
      return "Burned by the chain";
    case "producer_reward":
      return `Earned ${all} for the day's blocks as a witness`;
    case "treasury_funding":
      return `Received ${all} as the day's treasury funding`;
    case "author_reward":
      return `Earned ${all} for writing`;
    case "curation_reward":
      return `Earned ${all} for curating`;
    case "comment_benefactor_reward":
      return `Earned ${all} as a post's beneficiary`;
    case "interest":
      return `Earned ${all} of interest`;
    case "proposal_pay":
      return fell("balance") ? `Paid ${liquid} to ${other} for a proposal` : `Earned ${liquid} from a proposal`;
    case "claim_reward_balance":
      return `Claimed ${all} of earlier rewards`;
    case "transfer":
      return fell("balance") ? `Sent ${liquid} to ${other}` : `Received ${liquid} from ${other}`;
    case "transfer_to_savings":
      return side(
        "balance",
        `Moved ${liquid} to savings`,
        `Sent ${liquid} to ${other}'s savings`,
        `Received ${all} into savings from ${other}`,
      );
    case "transfer_from_savings":
      return isOwn ? `Asked to withdraw ${all} from savings` : `Asked to send ${all} from savings to ${other}`;
    case "cancel_transfer_from_savings":
      return `Cancelled the withdrawal of ${all} from savings${isOwn ? "" : ` to ${other}`}`;
    case "fill_transfer_from_savings":
      return side(
        "pending_savings_balance",
        `Withdrew ${liquid} from savings`,
        `Sent ${moved("pending_savings_balance")} from savings to ${other}`,
        `Received ${liquid} from ${other}'s savings`,
      );
    case "transfer_to_vesting":
      return side(
        "balance",
        `Powered up ${liquid}`,
        `Powered up ${liquid} for ${other}`,
        `Received ${all} from ${other}`,
      );
    case "fill_vesting_withdraw":
      return side(
        "vesting_shares",
        `Powered down ${moved("vesting_shares")} to ${liquid}`,
        `Powered down ${moved("vesting_shares")}, routed to ${other}`,
        `Received ${all} from ${other}'s power-down`,
      );
    case "delegate_vesting_shares": {
      const lent = moved("delegated_vesting_shares", "received_vesting_shares");
      if (fell("received_vesting_shares"))
        return isOwn ? `Took back ${lent} delegated to self` : `${other} took back ${lent} of a delegation`;
      if (changes.delegated_vesting_shares) return `Delegated ${lent} to ${isOwn ? "self" : other}`;
      return `${other} delegated ${lent} to this account`;
    }
    case "return_vesting_delegation":
      return `${moved("delegated_vesting_shares")} came back from a delegation`;
    case "escrow_transfer":
      return `Put ${all} in escrow for ${isOwn ? "self" : other}, any agent's fee included`;
    case "escrow_fee":
      return side(
        "escrow_balance",
        `Received ${liquid} as the agent of own escrow`,
        `Paid ${moved("escrow_balance")} to ${other}, the agent of an approved escrow`,
        `Received ${liquid} as the agent of ${other}'s escrow`,
      );
    case "escrow_refund":
      return `Got ${liquid} back: the escrow for ${other} was ${entry.trx_id ? "rejected" : "not approved in time"}`;
    case "escrow_release":
      return side(
        "escrow_balance",
        `Got ${liquid} back from escrow`,
        `Paid ${moved("escrow_balance")} from escrow to ${other}`,
        `Received ${liquid} from ${other}'s escrow`,
      );
    case "withdraw_vesting":
    case "escrow_approve":
    case "escrow_dispute":
      throw new Error(`${entry.kind} moves nothing, so it has no entry`);
  }
}
