import type { BlockRange } from "../../events/event.ts";

// A large commit touches each sum and index page once for many events. Past this it only costs memory.
const COMMIT_BYTES = 10 * 1024 * 1024;
const LONGEST_HOLD_MS = 2000;

interface Run extends BlockRange {
  bytes: number;
  since: number;
}

/** The blocks that a lane has decoded and not yet stored, as runs. Replies come in any order. */
export class HeldRuns {
  private runs: Run[] = [];

  get empty(): boolean {
    return this.runs.length === 0;
  }

  /** No more may be fetched until some is stored. */
  get full(): boolean {
    return this.runs.reduce((bytes, run) => bytes + run.bytes, 0) >= COMMIT_BYTES;
  }

  add(range: BlockRange, bytes: number): void {
    const touches = (run: Run): boolean => run.last + 1 === range.first || run.first - 1 === range.last;
    const merged = this.runs.filter(touches).reduce(join, { ...range, bytes, since: Date.now() });
    this.runs = [...this.runs.filter((run) => !touches(run)), merged];
  }

  /** Removes a run that is due to be stored. With `flush`, any run is. */
  takeDue(flush: boolean): BlockRange | undefined {
    const bySize = this.runs.toSorted((a, b) => b.bytes - a.bytes);
    const due = flush || this.full ? bySize[0] : bySize.find((run) => Date.now() - run.since >= LONGEST_HOLD_MS);
    this.runs = this.runs.filter((run) => run !== due);
    return due && { first: due.first, last: due.last };
  }
}

function join(a: Run, b: Run): Run {
  return {
    first: Math.min(a.first, b.first),
    last: Math.max(a.last, b.last),
    bytes: a.bytes + b.bytes,
    since: Math.min(a.since, b.since),
  };
}
