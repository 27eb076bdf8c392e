import { BlockKeys } from "./derived/block-streams.ts";
import { DailySums } from "./derived/daily-rewards.ts";
import { HourlyCounts } from "./derived/hourly-counts.ts";
import { COLUMNS, type PackedBlocks } from "./packed-blocks.ts";
import type { AccountNames } from "./write/account-ids.ts";
import { COPY_HEADER, COPY_TRAILER, readTimestamp } from "./write/copy-buffer.ts";

// Offsets in a row: a field count, then a length before each value.
const TIMESTAMP_AT = 6;
const TYPE_AT = 18;
const ACCOUNT_AT = 24;
const FIELDS_BEFORE_AMOUNT = 5;
const ROW_BITS = 27;

export interface CopyInput {
  bytes: Buffer;
  events: number;
  sums: DailySums;
  counts: HourlyCounts;
  keys: BlockKeys;
}

/**
 * Joins packed rows into one COPY stream, with real account ids and in the primary key's order, which eases the
 * server's index work. Sums are taken from the very bytes that are stored.
 */
export function toCopyInput(
  batches: readonly PackedBlocks[],
  idsOf: (names: AccountNames) => readonly number[],
): CopyInput {
  const parts = batches.map(({ rows, offsets }) => rows.subarray(offsets[0], offsets.at(-1)));
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  // The rows as they came, then the stream.
  const bytes = Buffer.allocUnsafeSlow(2 * length + COPY_HEADER.length + COPY_TRAILER.length);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const starts: number[] = [];
  let at = 0;
  for (const [index, { names }] of batches.entries()) {
    const ids = idsOf(names);
    bytes.set(parts[index] as Buffer, at);
    for (const end = at + (parts[index] as Buffer).length; at < end; at = putIds(view, at, ids)) starts.push(at);
  }
  const input = {
    bytes: bytes.subarray(length),
    events: starts.length,
    sums: new DailySums(),
    counts: new HourlyCounts(),
    keys: new BlockKeys(),
  };
  at += COPY_HEADER.copy(bytes, at);
  for (const row of inKeyOrder(view, starts)) {
    const [start, end] = [starts[row] as number, starts[row + 1] ?? length];
    addUp(view, start, input);
    bytes.copyWithin(at, start, end);
    at += end - start;
  }
  COPY_TRAILER.copy(bytes, at);
  return input;
}

/** Row numbers by account and type, and within those as they came, which is by block. */
function inKeyOrder(view: DataView, starts: readonly number[]): Uint32Array {
  // Each key is the account, then 5 bits of type and 27 of row number, in two little-endian halves.
  const halves = new Uint32Array(2 * starts.length);
  for (let row = 0; row < starts.length; row++) {
    halves[2 * row] = (view.getInt16((starts[row] as number) + TYPE_AT) << ROW_BITS) | row;
    halves[2 * row + 1] = view.getInt32((starts[row] as number) + ACCOUNT_AT);
  }
  new BigUint64Array(halves.buffer).sort();
  return new Uint32Array(starts.length).map((_, place) => (halves[2 * place] as number) & ((1 << ROW_BITS) - 1));
}

/** Returns where the next row starts. */
function putIds(view: DataView, row: number, ids: readonly number[]): number {
  let at = putId(view, putId(view, putId(view, row + ACCOUNT_AT - 4, ids), ids), ids);
  for (let field = FIELDS_BEFORE_AMOUNT; field < COLUMNS; field++) at = skip(view, at);
  return at;
}

function addUp(view: DataView, row: number, { sums, counts, keys }: CopyInput): void {
  const seconds = readTimestamp(view, row + TIMESTAMP_AT);
  const type = view.getInt16(row + TYPE_AT);
  const account = view.getInt32(row + ACCOUNT_AT);
  const amount = skip(view, skip(view, row + ACCOUNT_AT + 4));
  const vesting = skip(view, amount);
  counts.add(seconds, type);
  keys.add(view.getInt32(skip(view, vesting) + 4), account, type);
  const sum = sums.count(account, seconds, type);
  if (!sum) return;
  sum.amount.add(view, amount);
  sum.vesting.add(view, vesting);
}

function putId(view: DataView, field: number, ids: readonly number[]): number {
  if (view.getInt32(field) < 0) return field + 4;
  view.setInt32(field + 4, ids[view.getInt32(field + 4)] as number);
  return field + 8;
}

function skip(view: DataView, field: number): number {
  return field + 4 + Math.max(0, view.getInt32(field));
}
