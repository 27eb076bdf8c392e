// A recording has balances only after whole blocks. Taking a block's end back out gives those after its transactions.
import { concerns } from "./account-history.ts";
import { blurt, unitsOf, vests } from "./books.ts";
import type { LedgerRecording, NodeAccount, NodeAccounts, NodeState } from "./ledger-recording.ts";

/** An operation's fields. Only those that hold text are read. */
type Body = Record<string, string>;
type Credit = [account: string | undefined, field: string, units: bigint];

const TREASURY = "blurt.dao";
const LIQUID_FIELDS = ["balance", "savings_balance", "reward_blurt_balance"];
/** Each may move funds without stating how much. */
const UNSTATED = new Set(["cancel_transfer_from_savings", "escrow_approve", "hardfork"]);

const units = (amount: string | undefined): bigint => unitsOf(amount ?? "");

/** What each virtual operation credited. */
const CREDITS: Record<string, (body: Body, hardfork: number) => Credit[]> = {
  return_vesting_delegation: (op) => [[op.account, "delegated_vesting_shares", -units(op.vesting_shares)]],
  producer_reward: (op) => [[op.producer, "vesting_shares", units(op.vesting_shares)]],
  curation_reward: (op) => [[op.curator, "reward_vesting_balance", units(op.reward)]],
  author_reward: (op, hardfork) => [
    [op.author, "reward_vesting_balance", units(op.vesting_payout)],
    [op.author, "reward_blurt_balance", hardfork >= 7 ? units(op.blurt_payout) : 0n],
  ],
  comment_benefactor_reward: (op) => [
    [op.benefactor, "reward_vesting_balance", units(op.vesting_payout)],
    [op.benefactor, "balance", units(op.blurt_payout)],
  ],
  fill_vesting_withdraw: (op) => [
    [op.from_account, "vesting_shares", -units(op.withdrawn)],
    [op.to_account, op.deposited?.endsWith("VESTS") ? "vesting_shares" : "balance", units(op.deposited)],
  ],
  fill_transfer_from_savings: (op) => [[op.to, "balance", units(op.amount)]],
  proposal_pay: (op) => [
    [TREASURY, "balance", -units(op.payment)],
    [op.receiver, "balance", units(op.payment)],
  ],
  // It empties the running sum of the treasury's funding, whose growth is this block's part.
  sps_fund: (op) => [[TREASURY, "balance", units(op.additional_funds)]],
};

/** The BLURT that each signed operation takes out of all accounts' liquid fields together. */
const OUTFLOWS: Record<string, (body: Body) => bigint> = {
  transfer_to_vesting: (op) => units(op.amount),
  transfer_from_savings: (op) => units(op.amount),
  escrow_transfer: (op) => units(op.blurt_amount) + units(op.fee),
  escrow_release: (op) => -units(op.blurt_amount),
};

/** The accounts after all of a block's transactions, or nothing if it has none or they cannot be told exactly. */
export function afterTransactions({ blocks, states }: LedgerRecording, number: number): NodeAccounts | undefined {
  const [replies, before, after] = [blocks[number - 1], states[number - 1], states[number]];
  if (!replies?.block.transactions.length || !before || !after) return undefined;
  const ops = replies.operations.map(({ op }) => op as [string, Body]);
  const soFar = blocks.slice(0, number).flatMap(({ operations }) => operations.map(({ op }) => op as [string, Body]));
  if (hidesEffects(ops, soFar, before, after)) return undefined;

  const hardfork = soFar.filter(([type]) => type === "hardfork").length;
  const credits = ops.flatMap(([type, body]) => CREDITS[type]?.(body, hardfork) ?? []);
  credits.push([TREASURY, "balance", units(after.dgp.sps_interval_ledger) - units(before.dgp.sps_interval_ledger)]);
  const accounts = structuredClone(after.accounts);
  // Debits first, so that no balance is negative on the way.
  for (const [name, field, credited] of credits.sort((a, b) => Number(a[2] - b[2]))) {
    const account = accounts[name as string] as NodeAccount;
    account[field] = (account[field]?.endsWith("VESTS") ? vests : blurt)(units(account[field]) - credited);
  }
  for (const name of namesIn(ops, "fill_vesting_withdraw", "from_account"))
    for (const field of ["vesting_withdraw_rate", "next_vesting_withdrawal"])
      (accounts[name] as NodeAccount)[field] = before.accounts[name]?.[field] as string;

  // Whatever is missing now was burnt at the block's end, and until then lay with `null`.
  const outflow = ops.reduce((sum, [type, body]) => sum + (OUTFLOWS[type]?.(body) ?? 0n), 0n);
  return {
    ...accounts,
    null: { ...accounts.null, balance: blurt(liquid(before.accounts) - outflow - liquid(accounts)) },
  };
}

function hidesEffects(ops: [string, Body][], soFar: [string, Body][], before: NodeState, after: NodeState): boolean {
  const [from, to] = [before.dgp.time as string, after.dgp.time as string];
  const paid = namesIn(ops, "fill_vesting_withdraw", "from_account");
  return (
    ops.some(([type]) => UNSTATED.has(type)) ||
    // Of all that reaches `null` and is burnt, only liquid BLURT can be told afterwards.
    ops.some((op) => op[0] !== "transfer" && concerns(op, "null")) ||
    ["vesting_shares", "reward_vesting_balance", "reward_blurt_balance"].some(
      (field) => units(before.accounts.null?.[field]) > 0n,
    ) ||
    // An escrow that lacks an approval at its deadline is refunded, and no operation says so.
    soFar.some(([, { ratification_deadline: deadline }]) => deadline && deadline > from && deadline <= to) ||
    // A power-down that is set and paid in one block had terms that neither state shows.
    namesIn(ops, "withdraw_vesting", "account").some((name) => paid.includes(name))
  );
}

function namesIn(ops: [string, Body][], type: string, field: string): string[] {
  return ops.filter((op) => op[0] === type).map(([, body]) => body[field] as string);
}

function liquid(accounts: NodeAccounts): bigint {
  const amounts = Object.values(accounts).flatMap((account) => LIQUID_FIELDS.map((field) => units(account[field])));
  return amounts.reduce((sum, amount) => sum + amount, 0n);
}
