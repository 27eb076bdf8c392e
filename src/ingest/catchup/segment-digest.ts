import type { IndexedEvent } from "../../events/event.ts";
import { encodeEvent, segmentFrame } from "../../proofs/encoding.ts";
import { FACTS_PREFIX } from "../../proofs/facts-codec.ts";

const RUNS_PER_COLLECTION = 32;

export function digestOfEvents(first: number, times: number[], runs: Iterable<IndexedEvent[]>): string {
  const [before, after] = segmentFrame(first, times);
  const hasher = new Bun.CryptoHasher("sha256").update(before);
  let count = 0;
  for (const events of runs) {
    hasher.update((count > 0 ? "," : "") + events.map(encodeEvent).join());
    // Left to itself, the collector lets garbage grow to a multiple of the large buffer that is being read.
    if (++count % RUNS_PER_COLLECTION === 0) Bun.gc(true);
  }
  return hasher.update(after).digest("hex");
}

export function digestOfFacts(text: Buffer): string {
  return new Bun.CryptoHasher("sha256").update(FACTS_PREFIX).update(text).digest("hex");
}
