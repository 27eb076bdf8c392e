/*
 * Reward sums for each UTC day, kept only for long streams: most streams have a few events, and a reader adds those up
 * faster than a writer could keep their sums. Counting each stream's events would cost as much as summing them, so a
 * stream becomes summed by lot instead. Every event has one chance in EVENTS_BEFORE_SUMS, drawn from its position.
 */
import { BLOCK, SEQ } from "../../events/batch.ts";
import type { BlockRange } from "../../events/event.ts";
import { KIND_SLOTS, kindId } from "../../events/kinds.ts";
import { OPERATIONS, REWARD_TYPES } from "../../events/operations.ts";
import type { Queryable, Statement } from "../connection.ts";
import { numberList } from "../event-row.ts";
import type { SortedEvents } from "../write/sorted-events.ts";
import { SumTable } from "./sums.ts";
import type { DerivedTable } from "./table.ts";

const EVENTS_BEFORE_SUMS = 256;

export const REWARD_KINDS: readonly number[] = REWARD_TYPES.map((type) => kindId(OPERATIONS[type].id));
const IS_REWARD = Uint8Array.from({ length: KIND_SLOTS }, (_, kind) => Number(REWARD_KINDS.includes(kind)));

const name = "daily_rewards";
const table = new SumTable({
  name,
  keys: { stream: "e.stream", day: "(unix_time(e.seconds) / 86400)::integer" },
  sums: {
    count: "count(*)",
    amount: "coalesce(sum(e.amount), 0)",
    vesting_amount: "coalesce(sum(e.vesting_amount), 0)",
  },
  where: "e.stream in (select stream from summed_streams)",
  label: "concat((select name from accounts where id = stream / 64), ' on ', date '1970-01-01' + day)",
});

export const dailyRewards: DerivedTable = {
  name,
  add(sql, events, ranges) {
    const { streams, drawn } = rewardStreams(events);
    if (streams.length === 0) return [];
    const summed = sql`select stream from summed_streams where stream = any(${numberList(streams)}::text::integer[])`;
    const additions: Statement[] = ranges.map((range) => sql`with chosen as (${summed}) ${addChosen(sql, range)}`);
    if (drawn.length === 0) return additions;
    // Under the coverage lock, every other writer has either committed its events or will find the stream summed.
    const begun = sql`
      insert into summed_streams select unnest(${numberList(drawn)}::text::integer[]) on conflict do nothing returning stream`;
    return [...additions, sql`with chosen as (${begun}) ${addChosen(sql, { first: 0, last: 2 ** 31 - 1 })}`];
  },
  remove: (sql, range) => table.remove(sql, range),
  verify: (sql, repair) => table.verify(sql, repair),
};

function addChosen(sql: Queryable, { first, last }: BlockRange) {
  const events = sql`wallet_operation_events e`;
  const within = sql`e.stream = chosen.stream and position between position_of(${first}, 0) and position_of(${last}, 2147483647)`;
  return table.addRows(sql, sql`select days.* from chosen, lateral (${table.over(sql, events, "", within)}) days`);
}

function rewardStreams(events: SortedEvents): { streams: number[]; drawn: number[] } {
  const [blocks, seqs] = [events.column(BLOCK), events.column(SEQ)];
  const streams: number[] = [];
  const drawn: number[] = [];
  let previous = -1;
  for (let place = 0; place < events.length; place++) {
    const event = events.order[place] as number;
    const stream = events.streams[event] as number;
    if (IS_REWARD[stream % KIND_SLOTS] === 0) continue;
    if (stream !== previous) streams.push(stream);
    previous = stream;
    if (isDrawn(blocks[event] as number, seqs[event] as number) && drawn.at(-1) !== stream) drawn.push(stream);
  }
  return { streams, drawn };
}

function isDrawn(block: number, seq: number): boolean {
  const mixed = Math.imul(block, 0x9e3779b1) + Math.imul(seq, 0x7feb352d);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 16) % EVENTS_BEFORE_SUMS === 0;
}
