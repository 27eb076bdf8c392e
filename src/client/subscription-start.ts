import { invalid } from "../contract/errors.ts";
import { blockOfId, type IdentifiedEvent } from "../proofs/event-ids.ts";

// What the stream's ids have room for.
const MAX_BLOCK = 999_999_999;
// An hour, as the server allows: the source that gave the place may have been ahead of this one.
const MAX_BLOCKS_AHEAD = 1200;

/** Where a subscription starts, after checking. */
export interface Start {
  /** The option that gave it, and the block that it names. */
  field: "after" | "fromBlock";
  block: number;
  /** Reading begins after this block. */
  afterBlock: number;
  /** The last event of `block` that was handled, by its id or by the indexer's `block_seq`. */
  id?: string;
  seq?: number;
}

export function parseStart(
  after: string | number | null | undefined,
  fromBlock: number | undefined,
): Start | undefined {
  if (fromBlock !== undefined && !(Number.isInteger(fromBlock) && fromBlock >= 1 && fromBlock <= MAX_BLOCK))
    throw invalid("fromBlock", `expected a whole number from 1 to ${MAX_BLOCK}`);
  if (after == null) return fromBlock ? { field: "fromBlock", block: fromBlock, afterBlock: fromBlock - 1 } : undefined;
  const [field, place] = ["after", String(after)] as const;
  if (/^\d{1,9}$/.test(place)) return { field, block: Number(place), afterBlock: Number(place) };
  const [, number, seq] = /^([1-9]\d{0,8})-(\d{1,9})$/.exec(place) ?? [];
  const block = number ? Number(number) : blockOfId(field, place);
  return { field, block, afterBlock: block - 1, ...(seq ? { seq: Number(seq) } : { id: place }) };
}

/** Of the first blocks that were read, the events that follow the start. Undefined if its event is not among them. */
export function unhandled(events: IdentifiedEvent[], { block, id, seq }: Start): IdentifiedEvent[] | undefined {
  if (seq !== undefined) return events.filter((event) => event.block_num > block || event.block_seq > seq);
  if (!id) return events;
  const handled = events.findIndex((event) => event.id === id) + 1;
  return handled === 0 ? undefined : events.slice(handled);
}

/** A start from another chain, or with a digit too many, would be waited for in silence. */
export function requireNearHead({ field, block }: Start, head: number): void {
  if (block > head + MAX_BLOCKS_AHEAD) throw invalid(field, `block ${block} is beyond the chain's head, block ${head}`);
}
