import type { NameTable } from "../../events/name-table.ts";
import type { Cursor } from "./cursor.ts";

const SLOT_BITS = 16;
const PROBES = 4;
export const MAX_NAME_BYTES = 16;
// Four words of name, and its index.
const SLOT_WORDS = 5;

/** Finds a name's index from its bytes, which spares making a string of it. A name that finds no room only costs a look-up. */
export class NameCache {
  private readonly slots = new Int32Array(SLOT_WORDS * (2 ** SLOT_BITS + PROBES));

  constructor(readonly names: NameTable) {}

  /** The bytes must go on for three more after the name. */
  indexOf({ bytes, view }: Cursor, start: number, end: number): number {
    const length = end - start;
    const a = wordOf(view, start, length);
    const b = wordOf(view, start + 4, length - 4);
    const c = wordOf(view, start + 8, length - 8);
    const d = wordOf(view, start + 12, length - 12);
    const hash = Math.imul(mix(mix(mix(a) ^ b) ^ c) ^ d, 0x9e3779b1);
    const { slots } = this;
    let slot = (hash >>> (32 - SLOT_BITS)) * SLOT_WORDS;
    for (const limit = slot + PROBES * SLOT_WORDS; slot < limit && slots[slot] !== 0; slot += SLOT_WORDS) {
      if (slots[slot] === a && slots[slot + 1] === b && slots[slot + 2] === c && slots[slot + 3] === d)
        return slots[slot + 4] as number;
    }
    const index = this.names.indexOf(bytes.toString("latin1", start, end));
    slots.set([a, b, c, d, index], slot);
    return index;
  }
}

function wordOf(view: DataView, at: number, bytesLeft: number): number {
  if (bytesLeft <= 0) return 0;
  return bytesLeft >= 4 ? view.getInt32(at, true) : view.getInt32(at, true) & ((1 << (bytesLeft * 8)) - 1);
}

function mix(word: number): number {
  const product = Math.imul(word, 0x85ebca6b);
  return product ^ (product >>> 15);
}
