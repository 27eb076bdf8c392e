// What each kind of stream takes from the newest blocks, and how it reads older ones.
import type { Block, BlockRange, Position } from "../../events/event.ts";
import { kindsOf } from "../../events/kinds.ts";
import type { OpType } from "../../events/operations.ts";
import { countBlocks } from "../../events/ranges.ts";
import type { IdentifiedEvent } from "../../proofs/event-ids.ts";
import type { Queryable } from "../../store/connection.ts";
import { readStoredBlocks, weightOf } from "../../store/read/blocks.ts";
import { readPage } from "../../store/read/pages.ts";
import { readWatchedEvents } from "../../store/read/watched-events.ts";
import { fitOneReply, readPageOfBlock } from "../chain/blocks.ts";
import type { CrowdedBlocks } from "../chain/crowded-blocks.ts";
import { identify, identifyCut } from "../event-ids.ts";

export const MOST_BLOCKS = 50;
/** By so much, at most, a span of blocks grows or shrinks from one read to the next. */
const SPAN_FACTOR = 8;
const REPLY_FILL = 0.75;
/** Reading a typical block whole costs about as much as this many index look-ups. */
const LOOK_UPS_PER_BLOCK = 50;

export interface Batch<Item> {
  items: Item[];
  next: Position;
  /** Of the events that were read for it alone. */
  weight: number;
}

/** Every event up to the end of this block has been sent. */
export interface Progress {
  completeBlock: number;
}

export interface Reading<Item> {
  /** For a stream that must send each block whole. Any other takes a crowded block a page at a time. */
  crowded?: CrowdedBlocks;
  live(blocks: Block[], next: Position): Item[];
  /** Gives `most` events at most. */
  past?(sql: Queryable, range: BlockRange, next: Position, most: number): Promise<Batch<Item>>;
  /** What follows each batch that ends with a whole block, even an empty one. */
  progress?(block: number): Item;
}

type EventReading = Reading<IdentifiedEvent>;

/** The events of some accounts, or of all. */
export function eventsOf(accounts: ReadonlySet<string> | undefined, types: readonly OpType[]): EventReading {
  const live: EventReading["live"] = (blocks, next) => {
    const wanted = blocks.flatMap(({ number, events }) =>
      events.filter(
        (event) =>
          (!accounts || accounts.has(event.account)) &&
          types.includes(event.op_type) &&
          (number > next.block || event.block_seq >= next.seq),
      ),
    );
    return identify(wanted, "oldest first");
  };
  const byBlock = { live };
  if (!accounts) return byBlock;
  const names = [...accounts];
  return { live, past: names.length === 1 ? pastOfOne(names[0] as string, types) : pastOfMany(names, types, byBlock) };
}

/** From the account's own index, however many blocks that spans. */
function pastOfOne(account: string, types: readonly OpType[]): EventReading["past"] {
  return async (sql, { last }, next, most) => {
    const events = await readPage(
      sql,
      { first: 0, last },
      { account, types, from: next, oldestFirst: true, limit: most + 1 },
    );
    const [beyond] = events.splice(most);
    if (!beyond)
      return { items: identify(events, "oldest first"), next: { block: last + 1, seq: 0 }, weight: weightOf(events) };
    const isCut = events.at(-1)?.block_num === beyond.block_num;
    const items = isCut ? await identifyCut(sql, events, "oldest first") : identify(events, "oldest first");
    return { items, next: { block: beyond.block_num, seq: isCut ? beyond.block_seq : 0 }, weight: weightOf(events) };
  };
}

/** From the accounts' own indexes, in spans of blocks that are sized to fill most of a reply. */
function pastOfMany(
  accounts: readonly string[],
  types: readonly OpType[],
  byBlock: EventReading,
): EventReading["past"] {
  const lookUps = accounts.length * types.flatMap(kindsOf).length;
  let span = Number.POSITIVE_INFINITY;
  return async (sql, range, next, most) => {
    const blocks = Math.min(span, countBlocks([range]));
    // This stands if the read fails, or finds too much.
    span = Math.ceil(blocks / SPAN_FACTOR);
    const lastBlock = next.block + blocks - 1;
    // A few blocks are cheaper to read whole.
    if (blocks === 1 || blocks <= Math.min(lookUps / LOOK_UPS_PER_BLOCK, MOST_BLOCKS)) {
      const batch = await readBatch(sql, next, blocks, byBlock, most);
      span = 2 * blocks;
      return batch;
    }
    const events = await readWatchedEvents(sql, { accounts, types, from: next, lastBlock, most });
    if (!events) return { items: [], next, weight: most };
    span = Math.ceil(blocks * Math.min(SPAN_FACTOR, (REPLY_FILL * most) / events.length));
    return {
      items: identify(events, "oldest first"),
      next: { block: lastBlock + 1, seq: 0 },
      weight: weightOf(events),
    };
  };
}

/** As many of `span` blocks as hold `most` events; failing that, a page of the first, or all of it. */
export async function readBatch<Item>(
  sql: Queryable,
  next: Position,
  span: number,
  reading: Reading<Item>,
  most: number,
): Promise<Batch<Item>> {
  const range = { first: next.block, last: next.block + span - 1 };
  const weighed = (blocks: Block[]): Batch<Item> => ({
    ...batchOf(blocks, next, reading),
    weight: weightOf(blocks.flatMap(({ events }) => events)),
  });
  if (span === 1 && !reading.crowded) {
    const page = await readPageOfBlock(sql, next, most);
    const batch = weighed([page]);
    return page.nextSeq === undefined ? batch : { ...batch, next: { block: next.block, seq: page.nextSeq } };
  }
  if (await fitOneReply(sql, [range], most)) return weighed(await readStoredBlocks(sql, range));
  if (span === 1 && reading.crowded) return batchOf([await reading.crowded.read(sql, next.block)], next, reading);
  return readBatch(sql, next, Math.ceil(span / 4), reading, most);
}

export function batchOf<Item>(blocks: Block[], next: Position, { live }: Reading<Item>): Batch<Item> {
  return { items: live(blocks, next), next: { block: next.block + blocks.length, seq: 0 }, weight: 0 };
}
