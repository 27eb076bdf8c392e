import { isAccountName } from "../../events/decode.ts";
import type { AccountNames } from "../../store/write/account-ids.ts";
import type { Cursor } from "./cursor.ts";

const SLOT_BITS = 16;
const NAME_BYTES = 16;
// Four words of name, and its index.
const SLOT_WORDS = 5;

/** Finds a name's index from its bytes, which spares making a string of it. A collision only costs a look-up. */
export class NameCache {
  private readonly slots = new Int32Array(SLOT_WORDS << SLOT_BITS);

  constructor(readonly names: AccountNames) {}

  /** For the plain text from `start` to the cursor. -1 if it is not a name, or an unusually long one. */
  indexOf({ bytes, view, at }: Cursor, start: number): number {
    const length = at - start;
    if (length === 0 || length > NAME_BYTES || start + NAME_BYTES > bytes.length) return -1;
    const a = wordOf(view, start, length);
    const b = wordOf(view, start + 4, length - 4);
    const c = wordOf(view, start + 8, length - 8);
    const d = wordOf(view, start + 12, length - 12);
    const hash = Math.imul(mix(mix(mix(a) ^ b) ^ c) ^ d, 0x9e3779b1);
    const slot = (hash >>> (32 - SLOT_BITS)) * SLOT_WORDS;
    const { slots } = this;
    if (slots[slot] !== a || slots[slot + 1] !== b || slots[slot + 2] !== c || slots[slot + 3] !== d) {
      const name = bytes.toString("latin1", start, at);
      if (!isAccountName(name)) return -1;
      slots.set([a, b, c, d, this.names.indexOf(name)], slot);
    }
    return slots[slot + 4] as number;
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
