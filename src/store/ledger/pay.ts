// What comes with every block. A row of ledger_blocks starts with what each earner has had so far that day.
// Then each block has its producer's place in that list (one past the end for a new name, which follows), and
// its time, pay, treasury funding and rate as differences from the block before, or from 0.
import { DAY_SECONDS } from "../../events/time.ts";
import type { Changes } from "../../ledger/balances.ts";
import { type BookedBlock, type Entry, type EntryKind, type Moment, plainEntry } from "../../ledger/entry.ts";
import { TREASURY } from "../../ledger/state.ts";
import { VarintReader, VarintWriter } from "../../runtime/varints.ts";
import type { Queryable, Statement } from "../connection.ts";
import { hexList, numberList } from "../event-row.ts";

const ROW_BLOCKS = 256;

/** The pay of the day so far, which no entry lists yet. */
export interface DayPay {
  earners: Map<string, { place: number; vests: bigint }>;
  treasury: bigint;
  /** The row that is being written, and its last block. */
  row?: { first: Moment; last: Moment; vests: bigint; funding: bigint };
}

export interface PayRow {
  first: Moment;
  last: Moment;
  writer: VarintWriter;
}

export function noPay(): DayPay {
  return { earners: new Map(), treasury: 0n };
}

export function dailyKindOf(account: string): EntryKind {
  return account === TREASURY ? "treasury_funding" : "producer_reward";
}

export function isDaily(kind: EntryKind): boolean {
  return kind === "producer_reward" || kind === "treasury_funding";
}

export function payOf(account: string, vests: bigint | undefined, treasury: bigint): Changes | undefined {
  const balance = account === TREASURY ? treasury : 0n;
  if (!vests && !balance) return undefined;
  return { ...(balance !== 0n && { balance }), ...(vests ? { vesting_shares: vests } : {}) };
}

export function unlistedPay({ earners, treasury }: DayPay, account: string): Changes | undefined {
  return payOf(account, earners.get(account)?.vests, treasury);
}

/** The day's one entry for each who was paid. */
export function dailyEntries(pay: DayPay): Entry[] {
  return [...new Set([TREASURY, ...pay.earners.keys()])].flatMap((account) => {
    const changes = unlistedPay(pay, account);
    return changes ? [plainEntry(account, dailyKindOf(account), changes)] : [];
  });
}

/** Adds the block to the day, and its bytes to the last of the rows, or to a new one. */
export function addPay(pay: DayPay, rows: PayRow[], block: BookedBlock, moment: Moment): void {
  if (!pay.row || moment.number - pay.row.first.number === ROW_BLOCKS) {
    pay.row = { first: moment, last: { number: 0, time: 0, rate: 0n }, vests: 0n, funding: 0n };
    const writer = new VarintWriter();
    writer.big(pay.treasury);
    writer.unsigned(pay.earners.size);
    for (const [name, { vests }] of pay.earners) {
      writer.text(name);
      writer.big(vests);
    }
    rows.push({ first: moment, last: moment, writer });
  } else if (rows.length === 0) {
    rows.push({ first: pay.row.first, last: moment, writer: new VarintWriter() });
  }
  const { row: before, earners } = pay;
  const { producer, producerVests, treasuryFunding } = block;
  const row = rows[rows.length - 1] as PayRow;
  const { writer } = row;
  const earner = earners.get(producer);
  writer.unsigned(earner?.place ?? earners.size);
  if (earner) earner.vests += producerVests;
  else {
    writer.text(producer);
    earners.set(producer, { place: earners.size, vests: producerVests });
  }
  writer.signed(moment.time - before.last.time);
  writer.difference(producerVests, before.vests);
  writer.difference(treasuryFunding, before.funding);
  writer.difference(moment.rate, before.last.rate);
  pay.treasury += treasuryFunding;
  before.last = row.last = moment;
  before.vests = producerVests;
  before.funding = treasuryFunding;
}

export function appendPayRows(sql: Queryable, rows: readonly PayRow[]): Statement {
  const list = (of: (row: PayRow) => number | bigint): string => numberList(rows.map(of));
  return sql`
    insert into ledger_blocks as stored
    select unnest(${list(({ first }) => first.number)}::text::integer[]), unnest(${list(({ last }) => last.number)}::text::integer[]),
      unnest(${list(({ first }) => first.time)}::text::bigint[]), unnest(${list(({ last }) => last.time)}::text::bigint[]),
      unnest(${list(({ last }) => last.rate)}::text::numeric[]),
      decode(string_to_table(${hexList(rows.map(({ writer }) => writer.bytes))}, ','), 'hex')
    on conflict (first_block) do update set last_block = excluded.last_block, last_time = excluded.last_time,
      last_rate = excluded.last_rate, blocks = stored.blocks || excluded.blocks`;
}

/** The end of a block, as one account sees it. */
export interface Mark extends Moment {
  /** The block ends a day, and the day's entry counts. Otherwise `unlisted` has the day's pay up to here. */
  closesDay: boolean;
  unlisted?: Changes;
}

interface Row {
  first: number;
  last: number;
  time: number;
  rate: string;
  blocks: Buffer | null;
}

export async function readMarksAt(sql: Queryable, account: string, blocks: readonly number[]): Promise<Mark[]> {
  const rows = await sql<Row[]>`
    select first_block as first, blocks from unnest(${numberList(blocks)}::text::integer[]) with ordinality wanted (block, place), lateral (
      select * from ledger_blocks where first_block <= wanted.block order by first_block desc limit 1
    ) found order by place`;
  return rows.map((row, place) => scanRow(row, account, blocks[place] as number, Number.POSITIVE_INFINITY));
}

/** One block's mark for each who has unlisted pay there, and for everyone else. */
export async function readAllMarksAt(
  sql: Queryable,
  block: number,
): Promise<{ earners: Map<string, Mark>; others: Mark }> {
  const [row] = await sql<[Row]>`
    select first_block as first, blocks from ledger_blocks where first_block <= ${block} order by first_block desc limit 1`;
  const names: string[] = [];
  const others = scanRow(row, "", block, Number.POSITIVE_INFINITY, undefined, names);
  const marks = [TREASURY, ...names].map(
    (name) => [name, scanRow(row, name, block, Number.POSITIVE_INFINITY)] as const,
  );
  return { earners: new Map(marks), others };
}

export type BlockPay = Omit<BookedBlock, "entries">;

/** From this block to the ledger's last. */
export async function readPayFrom(sql: Queryable, block: number): Promise<BlockPay[]> {
  const rows = await sql<Row[]>`
    select first_block as first, last_block as last, blocks from ledger_blocks
    where first_block > ${block - ROW_BLOCKS} and last_block >= ${block} order by first_block`;
  const blocks: BlockPay[] = [];
  for (const row of rows) scanRow(row, "", row.last, Number.POSITIVE_INFINITY, blocks);
  return blocks.filter(({ number }) => number >= block);
}

/** The last block before each of these times, which the ledger has reached. Undefined where there is none. */
export async function readMarksBefore(
  sql: Queryable,
  account: string,
  times: readonly number[],
): Promise<(Mark | undefined)[]> {
  // A day that has ended by then needs no unpacking.
  const rows = await sql<Row[]>`
    select first_block as first, last_block as last, last_time::float8 as time, last_rate as rate,
      case when wanted.time / ${DAY_SECONDS} <= last_time / ${DAY_SECONDS} then blocks end as blocks
    from unnest(${numberList(times)}::text::bigint[]) with ordinality wanted (time, place) left join lateral (
      select * from ledger_blocks where first_time < wanted.time order by first_time desc, first_block desc limit 1
    ) found on true order by place`;
  return rows.map((row, place) => {
    if (row.first === null) return undefined;
    if (row.blocks) return scanRow(row, account, row.last, times[place] as number);
    return { number: row.last, time: row.time, rate: BigInt(row.rate), closesDay: true };
  });
}

/** Each block that it passes is added to `passed`, and each of the day's producers to `earners`. */
function scanRow(
  { first, blocks }: Row,
  account: string,
  lastBlock: number,
  before: number,
  passed?: BlockPay[],
  earners: string[] = [],
): Mark {
  const reader = new VarintReader(blocks as Buffer);
  let [treasury, earned] = [reader.big(), 0n];
  for (let left = reader.unsigned(); left > 0; left--) {
    const [name, vests] = [reader.text(), reader.big()];
    earners.push(name);
    if (name === account) earned = vests;
  }
  let [number, time, vests, funding, rate] = [first - 1, 0, 0n, 0n, 0n];
  while (!reader.done && number < lastBlock) {
    const place = reader.unsigned();
    if (place === earners.length) earners.push(reader.text());
    const next = time + reader.signed();
    if (next >= before) break;
    [number, time] = [number + 1, next];
    vests += reader.big();
    funding += reader.big();
    rate += reader.big();
    treasury += funding;
    const producer = earners[place] as string;
    if (producer === account) earned += vests;
    passed?.push({ number, time, rate, producer, producerVests: vests, treasuryFunding: funding });
  }
  return { number, time, rate, closesDay: false, unlisted: payOf(account, earned, treasury) };
}
