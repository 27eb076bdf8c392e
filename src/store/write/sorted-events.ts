import { ACCOUNT, CELLS, type EventBatch, KIND } from "../../events/batch.ts";
import { KIND_SLOTS } from "../../events/kinds.ts";

const DIGIT_BITS = 11;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;

/** The events of one write, with their streams. They are numbered as they came, which is by block. */
export class SortedEvents {
  readonly length: number;
  readonly streams: Int32Array;
  /** Their numbers in the primary key's order, which spares the server most of its index work. */
  readonly order: Int32Array;
  /** For each event, its batch and where its cells start. */
  readonly batchIndexes: Int32Array;
  readonly offsets: Int32Array;

  /** `idsOf` gives the account ids of a batch's names. */
  constructor(
    readonly batches: readonly EventBatch[],
    idsOf: (batch: EventBatch) => readonly number[],
  ) {
    this.length = batches.reduce((sum, batch) => sum + (endOf(batch) - startOf(batch)) / CELLS, 0);
    this.streams = new Int32Array(this.length);
    this.batchIndexes = new Int32Array(this.length);
    this.offsets = new Int32Array(this.length);
    let event = 0;
    for (const [index, batch] of batches.entries()) event = this.number(batch, index, idsOf(batch), event);
    this.order = orderBy(this.streams);
  }

  /** One column of every event. */
  column(column: number): Uint32Array {
    const values = new Uint32Array(this.length);
    let event = 0;
    for (const batch of this.batches) {
      const { cells } = batch;
      for (let at = startOf(batch) + column, end = endOf(batch); at < end; at += CELLS)
        values[event++] = cells[at] as number;
    }
    return values;
  }

  private number(batch: EventBatch, index: number, ids: readonly number[], firstEvent: number): number {
    const { cells } = batch;
    let event = firstEvent;
    for (let at = startOf(batch), end = endOf(batch); at < end; at += CELLS, event++) {
      this.streams[event] = (ids[cells[at + ACCOUNT] as number] as number) * KIND_SLOTS + (cells[at + KIND] as number);
      this.batchIndexes[event] = index;
      this.offsets[event] = at;
    }
    return event;
  }
}

function startOf({ offsets }: EventBatch): number {
  return offsets[0] as number;
}

function endOf({ offsets }: EventBatch): number {
  return offsets[offsets.length - 1] as number;
}

/** A radix sort: stable, and several times as fast as the built-in one. */
function orderBy(keys: Int32Array): Int32Array {
  let order: Int32Array = new Int32Array(keys.length);
  let bits = 0;
  for (let index = 0; index < keys.length; index++) {
    order[index] = index;
    bits |= keys[index] as number;
  }
  for (let shift = 0; shift < 32 - Math.clz32(bits); shift += DIGIT_BITS) order = orderByDigit(keys, order, shift);
  return order;
}

function orderByDigit(keys: Int32Array, order: Int32Array, shift: number): Int32Array {
  const next = new Int32Array(DIGIT_MASK + 2);
  const sorted = new Int32Array(order.length);
  for (let index = 0; index < keys.length; index++)
    (next[(((keys[index] as number) >> shift) & DIGIT_MASK) + 1] as number)++;
  for (let digit = 1; digit <= DIGIT_MASK; digit++) (next[digit] as number) += next[digit - 1] as number;
  for (let place = 0; place < order.length; place++) {
    const index = order[place] as number;
    sorted[(next[((keys[index] as number) >> shift) & DIGIT_MASK] as number)++] = index;
  }
  return sorted;
}
