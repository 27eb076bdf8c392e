// What an event leaves out, read from its transaction, its block, or the event that it follows from.

import { failedAs } from "../client/errors.ts";
import type { Effect, WalletEvent } from "../client/index.ts";
import { type Json, toEvent } from "../client/operator.ts";
import type { OpType } from "../events/operations.ts";
import { formatTime, secondsOf } from "../events/time.ts";
import { dependsOnFill, isOwnPowerDown, routedAway } from "../ledger/event-effects.ts";
import { client, v2 } from "./indexer.ts";

interface Escrow {
  opInTrx?: number;
  escrowId?: number;
  agent: string;
  who?: string;
  approve?: boolean;
  fee?: string;
}

export interface Details {
  escrow?: Escrow;
  /** The event that opened the escrow, or asked for the withdrawal. */
  origin?: WalletEvent;
  /** What the same power-down payment gave to other accounts. */
  routed?: WalletEvent[];
  /** Only where the event alone does not tell. */
  effect?: Effect;
}

const MOST_CANDIDATES = 200;
const escrowsByTransaction = new Map<string | null, Escrow[]>();

/** Undefined for an event that says it all. */
export function lookUpFor(event: WalletEvent): (() => Promise<Details>) | undefined {
  if (event.op_type.startsWith("escrow_")) return () => escrowDetails(event);
  if (isOwnPowerDown(event)) return () => powerDownDetails(event);
  if (event.op_type === "cancel_transfer_from_savings")
    return async () => ({
      origin: await findOrigin(event, "transfer_from_savings", ({ request_id }) => request_id === event.request_id),
    });
  if (dependsOnFill(event)) return async () => ({ effect: await client.effectOf(event) });
  return undefined;
}

async function escrowDetails(event: WalletEvent): Promise<Details> {
  const escrow = await escrowOf(event);
  if (!escrow || event.amount !== null) return { escrow };
  const isSame = async (opening: WalletEvent) => (await escrowOf(opening))?.escrowId === escrow.escrowId;
  return { escrow, origin: await findOrigin(event, "escrow_transfer", isSame) };
}

async function escrowOf({ trx_id: id, op_in_trx }: WalletEvent): Promise<Escrow | undefined> {
  if (!escrowsByTransaction.has(id)) {
    const { escrows = [] } = await v2.get<{ escrows?: Escrow[] }>("availability/transaction", { id: id ?? "" });
    escrowsByTransaction.set(id, escrows);
  }
  return escrowsByTransaction.get(id)?.find(({ opInTrx = 0 }) => opInTrx === op_in_trx);
}

/** Ids are used again, so it is the newest match before the event. It may be older than a partial index. */
async function findOrigin(
  event: WalletEvent,
  type: OpType,
  matches: (earlier: WalletEvent) => boolean | Promise<boolean>,
): Promise<WalletEvent | undefined> {
  const { account, counterparty, block_num, block_seq } = event;
  const to = formatTime(secondsOf(event.timestamp) + 1);
  let looked = 0;
  try {
    for await (const earlier of client.history({ account, counterparty, to, op_types: [type], limit: 50 })) {
      const isEarlier = (earlier.block_num - block_num || earlier.block_seq - block_seq) < 0;
      if (isEarlier && earlier.role === event.role && (await matches(earlier))) return earlier;
      if (++looked === MOST_CANDIDATES) break;
    }
  } catch (error) {
    if (!failedAs(error, "incomplete")) throw error;
  }
  return undefined;
}

async function powerDownDetails(own: WalletEvent): Promise<Details> {
  const events: WalletEvent[] = [];
  for (let seq: number | undefined = 0; seq !== undefined; ) {
    const page: { events?: Json[]; nextSeq?: number } = await v2.get("availability/block", {
      height: own.block_num,
      from_seq: seq,
    });
    events.push(...(page.events ?? []).map(toEvent));
    seq = page.nextSeq;
  }
  const routed = routedAway(own, events);
  return routed.length > 0 ? { routed, effect: "routed_out" } : {};
}
