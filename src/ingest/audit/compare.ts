import type { Block, IndexedEvent } from "../../events/event.ts";

/** The node's block, with the stored memo of each savings withdrawal that it has none for: a low-memory build drops them. */
export function withStoredMemos(stored: Block, read: Block): Block {
  const keyOf = ({ op_type, counterparty, request_id }: IndexedEvent): string =>
    `${op_type} ${counterparty} ${request_id}`;
  const isFill = (event: IndexedEvent): boolean => event.op_type === "fill_transfer_from_savings";
  const memos = new Map(stored.events.filter(isFill).map((event) => [keyOf(event), event.memo]));
  const events = read.events.map((event) =>
    isFill(event) && event.memo === "" ? { ...event, memo: memos.get(keyOf(event)) ?? "" } : event,
  );
  return { ...read, events };
}

/** What differs between a stored block and a node's, or undefined. It names fields and never quotes them. */
export function describeDifference(stored: Block, read: Block): string | undefined {
  if (stored.time !== read.time) return "its time differs";
  if (stored.events.length !== read.events.length) {
    return `${stored.events.length} events are stored, and the node has ${read.events.length}`;
  }
  for (const [index, event] of read.events.entries()) {
    const [ours, theirs] = [comparable(stored.events[index] as IndexedEvent), comparable(event)];
    const fields = Object.keys(theirs).filter((field) => ours[field] !== theirs[field]);
    if (fields.length > 0) return `event ${index} differs in ${fields.join(", ")}`;
  }
  return undefined;
}

// Honest nodes of different versions differ in the numbers of virtual operations, and in their extra fields.
function comparable(event: IndexedEvent): Record<string, unknown> {
  const signed = event.trx_id !== null;
  return { ...event, virtual_op: null, extra: signed ? event.extra : null };
}
