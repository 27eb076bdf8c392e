// What a ledger entry must have in common with the signed event that it was booked from.
import type { WalletEvent } from "../client/index.ts";
import type { LedgerEntry } from "../contract/ledger.ts";
import { toUnits } from "../events/amounts.ts";
import { isOpType } from "../events/operations.ts";
import { secondsOf } from "../events/time.ts";
import { type Changes, isNothing, plus, worthOf } from "../ledger/balances.ts";
import { directionOf } from "../ledger/entry.ts";
import { TREASURY } from "../ledger/state.ts";
import type { Row } from "./delegations.ts";
import type { Proved } from "./proved-history.ts";
import type { Query } from "./search.ts";
import type { Claim, IsDue } from "./verification.ts";
import { unitsOf } from "./worth.ts";

// A transaction's event has the time of the block before its own, and the page shows minutes.
const BLOCK_GAP_SECONDS = 60;
/** These have one event, in the history of the account that was paid. */
const PAID_OUT = new Set(["fill_vesting_withdraw", "fill_transfer_from_savings", "proposal_pay"]);

export function claimOf(row: Row): Claim {
  const { account, kind, counterparty, changes } = row;
  const isPayer = PAID_OUT.has(kind) && Object.values(changes).some((amount) => amount.startsWith("-"));
  const holder = isOpType(kind) ? (isPayer && counterparty) || account : undefined;
  return { ...row, holder, compare: (proved) => compare(row, proved) };
}

/** Only an event that surely moved something is due, and only if its block surely lies in the period. */
export function dueIn({ kinds, counterparty, direction, to }: Query, ledgerBlock: number): IsDue {
  return ({ event, notAfter }, newest) => {
    const { account, op_type: kind, block_num: block } = event;
    const changes = changesOf(event, account);
    return (
      // Its BLURT may never have been paid.
      !isNothing(kind === "author_reward" ? { ...changes, reward_blurt_balance: 0n } : changes) &&
      (block <= newest || (block <= ledgerBlock && (!to || notAfter < to))) &&
      (!kinds || kinds.includes(kind)) &&
      (!counterparty || otherOf(event, account) === counterparty) &&
      (!direction || directionOf(changes) === direction) &&
      // A move to oneself is one entry, at its first event.
      !(event.counterparty === account && event.role === "receiver" && !PAID_OUT.has(kind))
    );
  };
}

function compare(row: Row, { event, notAfter }: Proved): string[] | undefined {
  const { account, kind, timestamp } = row;
  if (kind !== event.op_type || row.trx_id !== event.trx_id || !partiesOf(event).includes(account)) return undefined;
  if (timestamp < event.timestamp || timestamp > notAfter) return undefined;
  const unsigned: string[] = [];
  if (secondsOf(timestamp) - secondsOf(event.timestamp) > BLOCK_GAP_SECONDS)
    unsigned.push("the exact time, since the block before was much earlier");
  if ((row.memo ?? "") !== (event.memo ?? "")) {
    if (kind !== "fill_transfer_from_savings" || event.memo) return undefined;
    unsigned.push("the memo, which is the request's");
  }
  if (row.counterparty !== otherOf(event, account)) {
    if (kind !== "cancel_transfer_from_savings" && kind !== "return_vesting_delegation") return undefined;
    unsigned.push("the other account");
  }
  const rest = plus(unitsOf(row.changes), changesOf(event, account), -1n);
  const ofAmounts = explain(rest, row, event);
  return ofAmounts && [...unsigned, ...ofAmounts];
}

/** Who paid, and who was paid. */
function partiesOf({ account, counterparty, role, op_type }: WalletEvent): [from: string, to: string] {
  const other = op_type === "proposal_pay" ? TREASURY : (counterparty ?? account);
  return role === "sender" || role === "delegator" ? [account, other] : [other, account];
}

function otherOf(event: WalletEvent, account: string): string | null {
  if (!event.counterparty && event.op_type !== "proposal_pay") return null;
  const [from, to] = partiesOf(event);
  return from === account ? to : from;
}

/** The changes that the event itself states for this account. */
function changesOf(event: WalletEvent, account: string): Changes {
  const [from, to] = partiesOf(event);
  const [payer, payee] = sidesOf(event);
  return plus(from === account ? payer : {}, to === account ? payee : {});
}

function sidesOf({ op_type, amount, vesting_amount }: WalletEvent): [payer: Changes, payee: Changes] {
  const [blurt, vests] = [toUnits(amount), toUnits(vesting_amount)];
  switch (op_type) {
    case "transfer":
    case "proposal_pay":
      return [{ balance: -blurt }, { balance: blurt }];
    case "transfer_to_savings":
      return [{ balance: -blurt }, { savings_balance: blurt }];
    case "transfer_from_savings":
      return [{ savings_balance: -blurt, pending_savings_balance: blurt }, {}];
    case "fill_transfer_from_savings":
      return [{ pending_savings_balance: -blurt }, { balance: blurt }];
    case "transfer_to_vesting":
      return [{ balance: -blurt }, {}];
    case "fill_vesting_withdraw":
      return [{ vesting_shares: -vests }, amount === null ? { vesting_shares: vests } : { balance: blurt }];
    case "return_vesting_delegation":
      return [{}, { delegated_vesting_shares: -vests }];
    case "claim_reward_balance":
      return [
        { reward_blurt_balance: -blurt, reward_vesting_balance: -vests },
        { balance: blurt, vesting_shares: vests },
      ];
    case "author_reward":
      return [{}, { reward_blurt_balance: blurt, reward_vesting_balance: vests }];
    case "curation_reward":
    case "comment_benefactor_reward":
    case "interest":
      return [{}, { balance: blurt, reward_vesting_balance: vests }];
    case "escrow_transfer":
      return [{ balance: -blurt, escrow_balance: blurt }, {}];
    case "escrow_release":
      return [{ escrow_balance: -blurt }, { balance: blurt }];
    default:
      return [{}, {}];
  }
}

/** `rest` is what the entry changes beyond what the event states. Undefined if the chain's rules leave no room for it. */
function explain(rest: Changes, row: Row, event: WalletEvent): string[] | undefined {
  const is = (changes: Changes): boolean => isNothing(plus(rest, changes, -1n));
  const [from, to] = partiesOf(event);
  const [blurt, total] = [toUnits(event.amount), toUnits(event.vesting_amount)];
  if (row.kind === "transfer_to_vesting" && to === row.account) return explainPowerUp(rest, row, blurt);
  if (row.kind === "delegate_vesting_shares") {
    const change = rest.received_vesting_shares ?? rest.delegated_vesting_shares ?? 0n;
    const lent = from === row.account && change > 0n ? change : 0n;
    const fits = is({ delegated_vesting_shares: lent, received_vesting_shares: to === row.account ? change : 0n });
    if (!fits || change > total || (row.lent && row.lent.after !== total)) return undefined;
    return ["the size of the change, since the event has only the new total"];
  }
  if (row.kind === "cancel_transfer_from_savings") {
    const amount = rest.savings_balance ?? 0n;
    return amount > 0n && is({ savings_balance: amount, pending_savings_balance: -amount })
      ? ["the amount"]
      : undefined;
  }
  if (isNothing(rest)) return isNothing(unitsOf(row.changes)) ? undefined : [];
  if (row.kind === "author_reward" && is({ reward_blurt_balance: -blurt }))
    return [`that the ${event.amount} BLURT which the event also reports were never paid`];
  const fee = rest.escrow_balance ?? 0n;
  if (row.kind === "escrow_transfer" && from === row.account && fee > 0n && is({ balance: -fee, escrow_balance: fee }))
    return [`the agent's fee, which is all beyond ${event.amount} BLURT`];
  return undefined;
}

/** The event has only the BLURT, which the Blurt Power shown must come to. */
function explainPowerUp(rest: Changes, { vesting_rate: rate }: LedgerEntry, blurt: bigint): string[] | undefined {
  const { vesting_shares: vests = 0n, ...others } = rest;
  const off = worthOf(vests, toUnits(rate)) - blurt;
  const size = off < 0n ? -off : off;
  if (!isNothing(others) || size > 1n + blurt / 1000n) return undefined;
  return size > 0n ? ["the last digits of the Blurt Power"] : [];
}
