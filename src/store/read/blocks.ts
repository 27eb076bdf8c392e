import type { Block, BlockRange, IndexedEvent, Position, WalletEvent } from "../../events/event.ts";
import type { OpType } from "../../events/operations.ts";
import { blockNumbers, contains } from "../../events/ranges.ts";
import { BLOCK_SECONDS } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { eventsOf } from "../derived/block-streams.ts";
import { EVENT_ROW, type EventRow, toIndexedEvent } from "../event-row.ts";

const EVENTS_PER_RUN = 500;
const CHARACTERS_PER_EVENT = 100;

/** Every event of a range, or those of some types, oldest first. */
export async function readBlockEvents(
  sql: Queryable,
  range: BlockRange,
  types: readonly OpType[] = [],
): Promise<IndexedEvent[]> {
  const events: IndexedEvent[] = [];
  // Row by row as they arrive, so that a crowded block is not held twice.
  await eventRows(sql, range, undefined, types).forEach((row) => void events.push(toEvent(row)));
  return events;
}

/** The same in runs, each read only when it is asked for; also for one account alone. */
export async function* readEventRuns(
  sql: Queryable,
  range: BlockRange,
  account?: string,
): AsyncGenerator<IndexedEvent[]> {
  for await (const rows of eventRows(sql, range, account).cursor(EVENTS_PER_RUN)) yield rows.map(toEvent);
}

function eventRows(sql: Queryable, range: BlockRange, account?: string, types: readonly OpType[] = []) {
  return sql`
    select ${sql.unsafe(EVENT_ROW)}, wanted.account from ${eventsOf(sql, range, ...types)}
    ${account ? sql`where wanted.account = ${account}` : sql``} order by e.position`.values();
}

function toEvent(row: unknown[]): IndexedEvent {
  return toIndexedEvent(row.at(-1) as string, row as EventRow);
}

/** A range of stored blocks, those without events included. */
export async function readStoredBlocks(sql: Queryable, range: BlockRange): Promise<Block[]> {
  const [events, times] = await Promise.all([readBlockEvents(sql, range), readBlockTimes(sql, range)]);
  return toBlocks(range, times, events);
}

/** About how much memory some events take, where one without text takes 1. */
export function weightOf(events: readonly WalletEvent[]): number {
  return events.reduce(
    (sum, { memo, permlink }) => sum + 1 + ((memo ?? permlink)?.length ?? 0) / CHARACTERS_PER_EVENT,
    0,
  );
}

/** The first blocks of a range, whose events weigh no more than `most`; or the very first alone. */
export async function readFirstBlocks(sql: Queryable, range: BlockRange, most: number): Promise<Block[]> {
  if (range.first === range.last) return readStoredBlocks(sql, range);
  let [events, weight] = [[] as IndexedEvent[], 0];
  const [times] = await Promise.all([
    readBlockTimes(sql, range),
    sql`
      select ${sql.unsafe(EVENT_ROW)}, e.account
      from (select e.*, wanted.account from ${eventsOf(sql, range)} limit ${most + 1}) e order by e.position`
      .values()
      .forEach((row) => {
        if (weight > most) return;
        events.push(toEvent(row));
        weight += weightOf(events.slice(-1));
      }),
  ]);
  if (weight <= most) return toBlocks(range, times, events);
  events = [];
  return readFirstBlocks(sql, { first: range.first, last: range.first + ((range.last - range.first) >> 2) }, most);
}

/** The same for a thread that serves requests, which get in between the runs. */
export async function readBlocksInRuns(sql: Queryable, range: BlockRange): Promise<Block[]> {
  const times = await readBlockTimes(sql, range);
  return toBlocks(range, times, (await Array.fromAsync(readEventRuns(sql, range))).flat());
}

function toBlocks({ first }: BlockRange, times: readonly number[], events: readonly IndexedEvent[]): Block[] {
  const blocks = times.map((time, index): Block => ({ number: first + index, time, events: [] }));
  for (const event of events) blocks[event.block_num - first]?.events.push(event);
  return blocks;
}

/** Unix seconds, for each block of a stored range. */
export async function readBlockTimes(sql: Queryable, { first, last }: BlockRange): Promise<number[]> {
  const rows = await sql<{ block: number; seconds: number }[]>`
    select ${first}::integer as block, date_part('epoch', time_of_block(${first})) as seconds
    union all select block_num, date_part('epoch', block_time) from block_clock where block_num between ${first} and ${last}`;
  const marks = new Map(rows.map(({ block, seconds }) => [block, seconds]));
  let time = 0;
  return blockNumbers({ first, last }).map((block) => {
    time = marks.get(block) ?? time + BLOCK_SECONDS;
    return time;
  });
}

/** A transaction's events within the window, in order. */
export async function readTransaction(sql: Queryable, window: BlockRange, id: string): Promise<IndexedEvent[]> {
  const block = await readTransactionBlock(sql, id, window);
  return block === undefined ? [] : readPartOfBlock(sql, block, sql`trx_id_in(e.origin) = ${id}`);
}

/** Undefined if it has no event within the window. */
export async function readTransactionBlock(
  sql: Queryable,
  id: string,
  window: BlockRange,
): Promise<number | undefined> {
  // Spelled as `events_by_transaction` is.
  const [found] = await sql<{ block: number }[]>`
    select block_at(position) as block from wallet_operation_events
    where substring(origin from 2 for 6) = substring(decode(${id}, 'hex') for 6) and get_byte(origin, 0) = 35 and stream & 1 = 0
      and trx_id_in(origin) = ${id}`;
  return found && contains(window, found.block) ? found.block : undefined;
}

export function readTransactionAt(sql: Queryable, block: number, index: number): Promise<IndexedEvent[]> {
  return readPartOfBlock(sql, block, sql`get_byte(e.origin, 0) = 35 and details_in(e.origin) like ${`${index},%`}`);
}

/** A block's events from this block_seq on. */
export function readBlockPage(sql: Queryable, { block, seq }: Position, limit: number): Promise<IndexedEvent[]> {
  return readPartOfBlock(sql, block, sql`seq_at(e.position) >= ${seq}::bigint`, limit);
}

async function readPartOfBlock(
  sql: Queryable,
  block: number,
  condition: ReturnType<typeof eventsOf>,
  limit: number | null = null,
): Promise<IndexedEvent[]> {
  const rows = await sql`
    select ${sql.unsafe(EVENT_ROW)}, (select name from accounts where id = e.stream / 64) from (
      select e.* from ${eventsOf(sql, { first: block, last: block })} where ${condition} order by e.position limit ${limit}::integer
    ) e order by e.position`.values();
  return rows.map(toEvent);
}

export interface Size {
  events: number;
  /** Of memos, permlinks and the other fields that have no fixed length. */
  bytes: number;
}

/** Stops counting after `enough` events. */
export async function measureBlocks(sql: Queryable, range: BlockRange, enough: number): Promise<Size> {
  const [size] = await sql<[Size]>`
    select count(*)::float8 as events, coalesce(sum(bytes), 0)::float8 as bytes from (
      select coalesce(octet_length(e.note), 0) + octet_length(e.origin) as bytes from ${eventsOf(sql, range)} limit ${enough}
    ) counted`;
  return size;
}

export interface BlockSummary {
  height: number;
  time: number;
  eventCount: number;
}

/** Oldest first. */
export async function readBlockSummaries(sql: Queryable, range: BlockRange): Promise<BlockSummary[]> {
  const [rows, times] = await Promise.all([
    sql<{ block: number; count: number }[]>`
      select block_at(e.position) as block, count(*)::integer from ${eventsOf(sql, range)} group by 1`,
    readBlockTimes(sql, range),
  ]);
  const counts = new Map(rows.map(({ block, count }) => [block, count]));
  return times.map((time, index) => ({
    height: range.first + index,
    time,
    eventCount: counts.get(range.first + index) ?? 0,
  }));
}
