import { fromUnits, VESTS } from "../events/amounts.ts";
import type { Field } from "../ledger/balances.ts";
import type { Row } from "./delegations.ts";
import { phrasesFor } from "./phrases.ts";
import { amountOf, power } from "./worth.ts";

/** Who did what, with how much. */
export function describeEntry(entry: Row): string {
  const { account, changes, vesting_rate: rate } = entry;
  const other = `@${entry.counterparty}`;
  const fell = (field: Field): boolean => changes[field]?.startsWith("-") ?? false;
  const size = (field: Field): string => amountOf(field, changes[field]?.replace("-", "") ?? "", rate);
  /** The size of the first of these balances that changed. */
  const moved = (...fields: Field[]): string => {
    const field = fields.find((name) => changes[name]);
    return field ? size(field) : "nothing";
  };
  const isOwn = entry.counterparty === account;
  const say = (source: Field, amount: string) => phrasesFor(isOwn ? "own" : fell(source) ? "out" : "in", amount, other);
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
    case "curation_reward":
    case "interest":
    case "claim_reward_balance":
      return say("balance", all)[entry.kind];
    case "comment_benefactor_reward":
      return `Earned ${all} as a post's beneficiary`;
    case "proposal_pay":
    case "transfer":
    case "transfer_to_savings":
    case "transfer_to_vesting":
      return say("balance", moved("balance", "savings_balance", "vesting_shares"))[entry.kind];
    case "transfer_from_savings":
    case "cancel_transfer_from_savings":
      return say("savings_balance", all)[entry.kind];
    case "fill_transfer_from_savings":
      return say("pending_savings_balance", moved("balance", "pending_savings_balance"))[entry.kind];
    case "fill_vesting_withdraw":
      return say("vesting_shares", moved("vesting_shares", "balance"))[entry.kind] + (isOwn ? ` to ${liquid}` : "");
    case "delegate_vesting_shares": {
      const { before = 0n, after = 0n } = entry.lent ?? {};
      const inPower = (vests: bigint): string => power(fromUnits(vests, VESTS), rate);
      if (entry.isAdded)
        return after > 0n
          ? `Lowered the delegation to ${other} by ${inPower(before - after)}, to ${inPower(after)}`
          : `Ended the delegation of ${inPower(before)} to ${other}`;
      const lent = moved("delegated_vesting_shares", "received_vesting_shares");
      if (fell("received_vesting_shares"))
        return isOwn ? `Took back ${lent} delegated to self` : `${other} took back ${lent} of a delegation`;
      const whom = isOwn ? "self" : other;
      if (before > 0n) return `Raised the delegation to ${whom} by ${lent}, to ${inPower(after)}`;
      if (changes.delegated_vesting_shares) return `Delegated ${lent} to ${whom}`;
      return `${other} delegated ${lent} to this account`;
    }
    case "return_vesting_delegation":
      if (entry.counterparty)
        return `${moved("delegated_vesting_shares")} came back from the delegation to ${isOwn ? "self" : other}`;
      return say("delegated_vesting_shares", moved("delegated_vesting_shares"))[entry.kind];
    case "escrow_transfer":
      return `${say("balance", all)[entry.kind]}, any agent's fee included`;
    case "escrow_fee":
      if (!isOwn && fell("escrow_balance"))
        return `Paid ${moved("escrow_balance")} to ${other}, the agent of an approved escrow`;
      return `Received ${liquid} as the agent of ${isOwn ? "own" : `${other}'s`} escrow`;
    case "escrow_refund":
      return `Got ${liquid} back: the escrow for ${other} was ${entry.trx_id ? "rejected" : "not approved in time"}`;
    case "escrow_release":
      return say("escrow_balance", moved("balance", "escrow_balance"))[entry.kind];
    case "withdraw_vesting":
    case "escrow_approve":
    case "escrow_dispute":
      throw new Error(`${entry.kind} moves nothing, so it has no entry`);
  }
}
