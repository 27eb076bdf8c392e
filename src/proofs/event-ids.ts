import { invalid } from "../contract/errors.ts";
import type { WalletEvent } from "../events/event.ts";
import { type Hash, portableHash } from "./hash.ts";

export interface IdentifiedEvent extends WalletEvent {
  /** Unique, and the same from both sources, with any filter and page size. */
  id: string;
}

/** Its block, the hash of its content, and how many identical events follow it in the block. */
export const EVENT_ID = /^([1-9]\d{0,8})-[0-9a-f]{32}-\d{1,9}$/;

/** An event's id without its count, and so the same for identical events. */
export function stemOf(event: WalletEvent, hashOf: Hash): string {
  // Callers store ids, so this list must not change. It lacks the places and `virtual_op`, which the sources and
  // node versions count differently.
  const content = [
    event.account,
    event.role,
    event.op_type,
    event.trx_id,
    event.amount,
    event.vesting_amount,
    event.counterparty,
    // A low-memory node leaves this memo out.
    event.op_type === "fill_transfer_from_savings" ? null : event.memo,
    event.author,
    event.permlink,
    event.request_id,
  ];
  return `${event.block_num}-${hashOf(JSON.stringify(content)).slice(0, 32)}`;
}

/** Give it each block's events from the newest. Identical ones are counted; no filter can part them. */
export function idCounter(hashOf: Hash): (event: WalletEvent) => string {
  const counts = new Map<string, number>();
  let [lastBlock, lastStem] = [0, ""];
  return (event) => {
    const stem = stemOf(event, hashOf);
    // Most events are alone in their block, and need no counting.
    if (lastBlock === event.block_num) counts.set(lastStem, (counts.get(lastStem) ?? 0) + 1);
    else if (counts.size > 0) counts.clear();
    lastBlock = event.block_num;
    lastStem = stem;
    return `${stem}-${counts.size > 0 ? (counts.get(stem) ?? 0) : 0}`;
  };
}

/** The same, giving each event with its id. */
export function identifier(hashOf: Hash = portableHash): (event: WalletEvent) => IdentifiedEvent {
  const idOf = idCounter(hashOf);
  return (event) => ({ ...event, id: idOf(event) });
}

export function blockOfId(field: string, id: string): number {
  const [, block] = EVENT_ID.exec(id) ?? [];
  if (!block) throw invalid(field, "expected the id of an event, or a block number");
  return Number(block);
}

/** Going on from somewhere near could credit a deposit twice or never, so the reader must decide. */
export function unknownPlace(field: string, block: number, owner?: string): Error {
  const advice = `if a repair has changed it, compare that block with what you have handled, and go on from ${block}`;
  return invalid(field, `block ${block} has no event ${owner ? `of ${owner} ` : ""}with that id; ${advice}`);
}
