import { timesOf } from "../events/block-times.ts";
import type { Block, BlockRange, IndexedEvent } from "../events/event.ts";
import { OPERATIONS, ROLES } from "../events/operations.ts";
import { secondsOf } from "../events/time.ts";
import type { ReversibleBlock } from "./coverage.ts";
import type { AccountNames } from "./write/account-ids.ts";
import { CopyBuffer } from "./write/copy-buffer.ts";

// `copy-input.ts` reads the first eight fields back, and relies on their order.
export const COPY_EVENTS = `copy wallet_operation_events (
  "timestamp", op_type, account_id, counterparty_id, author_id, amount, vesting_amount, block_num,
  block_seq, role, virtual_op, trx_in_block, op_in_trx, request_id, trx_id, memo, permlink, extra
) from stdin (format binary)`;

export const COLUMNS = 18;
export const MAX_FIXED_BYTES = 256;
const MAX_UTF8_BYTES_PER_UNIT = 3;

/**
 * Consecutive blocks as COPY rows, with indexes into `names` where account ids will go.
 * Decoded events are packed at once: as objects they take four times the memory, and keep the collector busy.
 */
export interface PackedBlocks extends BlockRange {
  times: number[];
  /** The lowest time in the first block, its events' included. */
  earliestEvent: number;
  /** The node on whose word alone the blocks rest, if any. */
  uncheckedSource?: string;
  reversible: ReversibleBlock[];
  rows: Buffer;
  /** Where each block's rows start, and where the last one's end. */
  offsets: number[];
  names: AccountNames;
}

const scratch = new CopyBuffer();

export function packBlocks(blocks: readonly Block[], names: AccountNames): PackedBlocks {
  const first = blocks[0]?.number;
  if (first === undefined || blocks.some((block, index) => block.number !== first + index)) {
    throw new RangeError("a write needs one or more consecutive blocks");
  }
  const offsets = [0];
  scratch.clear();
  for (const { events } of blocks) {
    for (const event of events) packEvent(scratch, event, names);
    offsets.push(scratch.length);
  }
  return {
    first,
    last: first + blocks.length - 1,
    times: blocks.map((block) => block.time),
    earliestEvent: timesOf(blocks[0] as Block).earliest,
    reversible: blocks
      .filter((block) => block.link)
      .map(({ number, link }) => ({ number, ...link }) as ReversibleBlock),
    rows: scratch.copy(),
    offsets,
    names,
  };
}

/** The parts of the batches that lie in the range. */
export function slicePacked(batches: readonly PackedBlocks[], range: BlockRange): PackedBlocks[] {
  return batches.flatMap((batch) => {
    const [first, last] = [Math.max(batch.first, range.first), Math.min(batch.last, range.last)];
    if (first > last) return [];
    if (first === batch.first && last === batch.last) return [batch];
    const [start, end] = [first - batch.first, last - batch.first + 1];
    return {
      ...batch,
      first,
      last,
      times: batch.times.slice(start, end),
      earliestEvent: start === 0 ? batch.earliestEvent : (batch.times[start] as number),
      reversible: batch.reversible.filter(({ number }) => first <= number && number <= last),
      offsets: batch.offsets.slice(start, end + 1),
    };
  });
}

export function packEvent(copy: CopyBuffer, event: IndexedEvent, names: AccountNames): void {
  const { memo, permlink, extra } = event;
  const signed = event.trx_id !== null;
  const textLength = (memo?.length ?? 0) + (permlink?.length ?? 0) + (extra?.length ?? 0);
  copy.startRow(COLUMNS, MAX_FIXED_BYTES + textLength * MAX_UTF8_BYTES_PER_UNIT);
  copy.timestamp(secondsOf(event.timestamp));
  copy.smallint(OPERATIONS[event.op_type].id);
  copy.integer(names.indexOf(event.account));
  copy.integer(event.counterparty === null ? null : names.indexOf(event.counterparty));
  copy.integer(event.author === null ? null : names.indexOf(event.author));
  copy.numeric(event.amount);
  copy.numeric(event.vesting_amount);
  copy.integer(event.block_num);
  copy.integer(event.block_seq);
  copy.smallint(ROLES.indexOf(event.role) + 1);
  copy.integer(signed ? null : event.virtual_op);
  copy.integer(event.trx_in_block);
  copy.integer(signed ? event.op_in_trx : null);
  copy.bigint(event.request_id);
  copy.string(event.trx_id, "hex");
  copy.string(memo, "utf8");
  copy.string(permlink, "utf8");
  copy.string(extra, "utf8");
}
