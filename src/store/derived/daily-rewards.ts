/*
 * Reward sums for each UTC day, kept only for long streams: most streams have a few events, and a reader adds those up
 * faster than a writer could keep their sums. Counting each stream's events would cost as much as summing them, so a
 * stream becomes summed by lot instead. Every event has one chance in EVENTS_BEFORE_SUMS, drawn from its position.
 */
import { BLURT, digitsIn, VESTS } from "../../events/amounts.ts";
import { AMOUNT, BLOCK, type EventBatch, SECONDS, SEQ, VESTING } from "../../events/batch.ts";
import type { BlockRange } from "../../events/event.ts";
import { KIND_SLOTS, kindId } from "../../events/kinds.ts";
import { OPERATIONS, REWARD_TYPES } from "../../events/operations.ts";
import { DAY_SECONDS } from "../../events/time.ts";
import type { Queryable, Statement } from "../connection.ts";
import { numberList } from "../event-row.ts";
import type { SortedEvents } from "../write/sorted-events.ts";
import { SumTable } from "./sums.ts";
import type { DerivedTable } from "./table.ts";

const EVENTS_BEFORE_SUMS = 256;
// A stream with fewer in one write is seldom summed, and is left to the server, which knows whether it is.
const EVENTS_WORTH_ADDING = 8;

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
    const { short, days, drawn } = sumRewards(events);
    const fromRows = sql`select stream from summed_streams join unnest(${numberList(short)}::text::integer[]) written (stream) using (stream)`;
    const additions: Statement[] = [
      ...ranges.map((range) => sql`with chosen as (${fromRows}) ${addChosen(sql, range)}`),
      table.addRows(
        sql,
        sql`
          select stream, day, count, amount_whole + amount_places * 0.001, vesting_whole + vesting_places * 0.000001
          from json_to_recordset(${JSON.stringify(days)}::text::json) ${sql.unsafe(DAY_SUM_COLUMNS)}
          join summed_streams using (stream)`,
      ),
    ];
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

/** Amounts are summed on each side of the point, which a float does exactly for any that is short enough. */
interface DaySum {
  stream: number;
  day: number;
  count: number;
  amount_whole: number;
  amount_places: number;
  vesting_whole: number;
  vesting_places: number;
}

const DAY_SUM_COLUMNS = `added (stream integer, day integer, count integer,
  amount_whole bigint, amount_places bigint, vesting_whole bigint, vesting_places bigint)`;

/** The reward streams of a write: the sums of those with many events, the others, and those whose lot is drawn. */
function sumRewards(events: SortedEvents): { days: DaySum[]; short: number[]; drawn: number[] } {
  const { order, streams, length } = events;
  const [blocks, seqs] = [events.column(BLOCK), events.column(SEQ)];
  const found = { days: [] as DaySum[], short: [] as number[], drawn: [] as number[] };
  for (let start = 0, end = 0; start < length; start = end) {
    const stream = streams[order[start] as number] as number;
    let drawn = false;
    for (; end < length && streams[order[end] as number] === stream; end++)
      drawn ||= isDrawn(blocks[order[end] as number] as number, seqs[order[end] as number] as number);
    if (IS_REWARD[stream % KIND_SLOTS] === 0) continue;
    const days = end - start >= EVENTS_WORTH_ADDING ? sumDays(events, stream, start, end) : undefined;
    if (days) found.days.push(...days);
    else found.short.push(stream);
    if (drawn) found.drawn.push(stream);
  }
  return found;
}

/** Undefined if a sum is too large to be exact, so that the server must do it. */
function sumDays(events: SortedEvents, stream: number, start: number, end: number): DaySum[] | undefined {
  const days: DaySum[] = [];
  for (let place = start; place < end; place++) {
    const event = events.order[place] as number;
    const { cells, bytes } = events.batches[events.batchIndexes[event] as number] as EventBatch;
    const row = events.offsets[event] as number;
    const day = Math.floor((cells[row + SECONDS] as number) / DAY_SECONDS);
    let sum = days[days.length - 1];
    if (sum?.day !== day) sum = days.findLast((earlier) => earlier.day === day);
    if (!sum) {
      sum = { stream, day, count: 0, amount_whole: 0, amount_places: 0, vesting_whole: 0, vesting_places: 0 };
      days.push(sum);
    }
    const amountEnd = cells[row + AMOUNT + 1] as number;
    const vestingEnd = cells[row + VESTING + 1] as number;
    sum.count++;
    if (amountEnd > 0) {
      sum.amount_whole += digitsIn(bytes, cells[row + AMOUNT] as number, amountEnd - BLURT.decimals - 1);
      sum.amount_places += digitsIn(bytes, amountEnd - BLURT.decimals, amountEnd);
    }
    sum.vesting_whole += digitsIn(bytes, cells[row + VESTING] as number, vestingEnd - VESTS.decimals - 1);
    sum.vesting_places += digitsIn(bytes, vestingEnd - VESTS.decimals, vestingEnd);
  }
  return days.every((sum) => Number.isSafeInteger(sum.amount_whole + sum.vesting_whole)) ? days : undefined;
}

function isDrawn(block: number, seq: number): boolean {
  const mixed = Math.imul(block, 0x9e3779b1) + Math.imul(seq, 0x7feb352d);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 16) % EVENTS_BEFORE_SUMS === 0;
}
