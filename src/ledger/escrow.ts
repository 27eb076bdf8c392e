import { BLURT, parseAmount, toUnits } from "../events/amounts.ts";
import { type IndexedEvent, MAX_INT32 } from "../events/event.ts";
import { parseNodeTime } from "../events/time.ts";
import type { Cause, Journal } from "./journal.ts";
import type { Escrow } from "./positions.ts";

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
  journal.positions.set(["escrows", event.account, id], escrow);
  const locked = escrow.amount + escrow.fee;
  journal.post(cause, event.account, { balance: -locked, escrow_balance: locked }, escrow.to);
}

export function approveEscrow(journal: Journal, cause: Cause, event: IndexedEvent): void {
  const { escrow_id: id, who, approve } = escrowFields(event);
  const escrow = find(journal, event.account, id);
  if (!escrow) return;
  if (!approve) {
    refund(journal, cause, event.account, id);
    return;
  }
  escrow[who === escrow.to ? "toApproved" : "agentApproved"] = true;
  if (escrow.toApproved && escrow.agentApproved) {
    journal.move({ ...cause, kind: "escrow_fee" }, event.account, { escrow_balance: -escrow.fee }, escrow.agent, {
      balance: escrow.fee,
    });
    escrow.fee = 0n;
  }
  journal.positions.set(["escrows", event.account, id], escrow);
}

export function disputeEscrow(journal: Journal, _: Cause, event: IndexedEvent): void {
  const { escrow_id: id } = escrowFields(event);
  const escrow = find(journal, event.account, id);
  if (escrow) journal.positions.set(["escrows", event.account, id], { ...escrow, disputed: true });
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
  journal.positions.set(["escrows", event.account, id], escrow.amount > 0n ? escrow : undefined);
}

/** No operation tells of this, so its place lies beyond those of all events. */
export function expireEscrows(journal: Journal): void {
  const { positions, chain } = journal;
  for (let key = positions.takeExpired(chain.time); key; key = positions.takeExpired(chain.time))
    refund(journal, { place: MAX_INT32 + 1 + Number(key[2]) }, key[1], Number(key[2]));
}

function refund(journal: Journal, cause: Omit<Cause, "kind">, owner: string, id: number): void {
  const escrow = find(journal, owner, id);
  if (!escrow) return;
  const locked = escrow.amount + escrow.fee;
  journal.post({ ...cause, kind: "escrow_refund" }, owner, { balance: locked, escrow_balance: -locked }, escrow.to);
  journal.positions.set(["escrows", owner, id], undefined);
}

function find(journal: Journal, owner: string, id: number): Escrow | undefined {
  const escrow = journal.positions.get("escrows", owner, id);
  if (!escrow) journal.estimate("an operation names an escrow that is not open");
  return escrow;
}
