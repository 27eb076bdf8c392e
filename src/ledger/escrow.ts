import { BLURT, parseAmount, toUnits } from "../events/amounts.ts";
import type { IndexedEvent } from "../events/event.ts";
import { parseNodeTime } from "../events/time.ts";
import type { Cause, Journal } from "./journal.ts";
import type { Escrow } from "./state.ts";

/** The fields of an escrow operation that its event has no place for. */
export function escrowFields({ extra }: IndexedEvent): Record<string, unknown> & { escrow_id: number } {
  return JSON.parse(extra ?? "{}");
}

export function openEscrow(journal: Journal, cause: Cause, event: IndexedEvent): void {
  const { escrow_id: id, agent, fee, ratification_deadline, escrow_expiration } = escrowFields(event);
  const escrow: Escrow = {
    to: event.counterparty as string,
    agent: String(agent),
    amount: toUnits(event.amount),
    fee: toUnits(parseAmount(fee, BLURT) ?? null),
    ratificationDeadline: parseNodeTime(ratification_deadline) ?? 0,
    expiration: parseNodeTime(escrow_expiration) ?? 0,
    toApproved: false,
    agentApproved: false,
    disputed: false,
  };
  const owner = journal.accountOf(event.account);
  owner.escrows = (owner.escrows ?? new Map()).set(id, escrow);
  journal.chain.unratified.push({ owner: event.account, id, deadline: escrow.ratificationDeadline });
  const locked = escrow.amount + escrow.fee;
  journal.post(cause, event.account, { balance: -locked, escrow_balance: locked }, escrow.to);
}

export function approveEscrow(journal: Journal, cause: Cause, event: IndexedEvent): void {
  const { escrow_id: id, who, approve } = escrowFields(event);
  const escrow = find(journal, event.account, id);
  if (!escrow) return;
  if (!approve) {
    refund(journal, cause.trxId, event.account, id);
    return;
  }
  escrow[who === escrow.to ? "toApproved" : "agentApproved"] = true;
  if (!escrow.toApproved || !escrow.agentApproved) return;
  journal.move({ ...cause, kind: "escrow_fee" }, event.account, { escrow_balance: -escrow.fee }, escrow.agent, {
    balance: escrow.fee,
  });
  escrow.fee = 0n;
  ratified(journal, event.account, id);
}

export function disputeEscrow(journal: Journal, _: Cause, event: IndexedEvent): void {
  const escrow = find(journal, event.account, escrowFields(event).escrow_id);
  if (escrow) escrow.disputed = true;
}

export function releaseEscrow(journal: Journal, cause: Cause, event: IndexedEvent): void {
  const { escrow_id: id } = escrowFields(event);
  const amount = toUnits(event.amount);
  const escrow = find(journal, event.account, id);
  journal.move(cause, event.account, { escrow_balance: escrow ? -amount : 0n }, event.counterparty as string, {
    balance: amount,
  });
  if (!escrow) return;
  escrow.amount -= amount;
  if (escrow.amount <= 0n) journal.accountOf(event.account).escrows?.delete(id);
}

/** No operation tells of this. */
export function expireEscrows(journal: Journal): void {
  const { unratified, time } = journal.chain;
  for (const { owner, id, deadline } of unratified) if (deadline <= time) refund(journal, null, owner, id);
}

function refund(journal: Journal, trxId: Cause["trxId"], owner: string, id: number): void {
  ratified(journal, owner, id);
  const escrow = find(journal, owner, id);
  if (!escrow) return;
  const locked = escrow.amount + escrow.fee;
  journal.post({ kind: "escrow_refund", trxId }, owner, { balance: locked, escrow_balance: -locked }, escrow.to);
  journal.accountOf(owner).escrows?.delete(id);
}

function ratified({ chain }: Journal, owner: string, id: number): void {
  chain.unratified = chain.unratified.filter((escrow) => escrow.owner !== owner || escrow.id !== id);
}

function find(journal: Journal, owner: string, id: number): Escrow | undefined {
  const escrow = journal.accountOf(owner).escrows?.get(id);
  if (!escrow) journal.estimate("an operation names an escrow that is not open");
  return escrow;
}
