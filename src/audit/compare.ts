import type { Block, IndexedEvent } from "../events/event.ts";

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
  const signed = event.virtual_op === 0;
  return { ...event, virtual_op: signed, extra: signed ? event.extra : null };
}
