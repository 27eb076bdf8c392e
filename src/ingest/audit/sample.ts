import type { BlockRange } from "../../events/event.ts";
import { countBlocks } from "../../events/ranges.ts";

const PIECE_BLOCKS = 100;

/** The runs in pieces of a batch each, lowest first. With `sample`, a random choice of about so many blocks. */
export function* piecesOf(runs: readonly BlockRange[], sample = Number.POSITIVE_INFINITY): Generator<BlockRange> {
  const size = Math.min(PIECE_BLOCKS, sample);
  let left = runs.reduce((pieces, run) => pieces + Math.ceil(countBlocks([run]) / size), 0);
  let wanted = sample >= countBlocks(runs) ? left : Math.ceil(sample / size);
  for (const run of runs) {
    for (let first = run.first; first <= run.last; first += size) {
      if (Math.random() * left-- >= wanted) continue;
      wanted--;
      yield { first, last: Math.min(run.last, first + size - 1) };
    }
  }
}
