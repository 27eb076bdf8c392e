import { isDeepStrictEqual } from "node:util";
import { type Changes, isNothing } from "../ledger/balances.ts";
import type { Finding } from "../ledger/findings.ts";
import { type Candidate, RANKS } from "./compare.ts";
import type { Reading } from "./reading.ts";

/** In two blocks, a pending transaction is either taken in or dropped. */
const GAP_BLOCKS = 2;
/** Under an unknown rule, an account that is never at rest differs by another amount at every reading. */
const DRIFT_READINGS = 3;

interface Suspicion extends Pick<Reading, "head" | "takenAt"> {
  differences: Changes[];
  readings: number;
}

/** Holds a difference back until a later reading has borne it out. */
export class Confirmation {
  private readonly suspicions = new Map<string, Suspicion>();

  /** The accounts that wait for another reading. */
  get names(): string[] {
    return [...this.suspicions.keys()];
  }

  /** The candidate to keep, if any yet. While the head does not move, a reading counts only `gapMs` after the one before. */
  choose(
    name: string,
    candidates: readonly Candidate[],
    last: Finding | undefined,
    { head, takenAt }: Reading,
    gapMs: number,
  ): Candidate | undefined {
    const [likeliest] = candidates as [Candidate];
    const earlier = this.suspicions.get(name);
    const among = (differences: readonly (Changes | undefined)[]): Candidate | undefined =>
      candidates.find(({ seen }) => differences.some((other) => isDeepStrictEqual(other, seen.difference)));
    const isPlainOpening =
      !last && candidates.length === 1 && likeliest.rank === RANKS.laid && likeliest.findings[0]?.fees === 0n;
    const drifts = last && !isNothing(last.unexplained);
    let chosen = likeliest.rank < RANKS.laid || isPlainOpening ? likeliest : among([last?.seen.difference]);
    if (!chosen && drifts) chosen = likeliest;
    if (!chosen && earlier) {
      if (head < earlier.head + GAP_BLOCKS && takenAt < earlier.takenAt + gapMs) return undefined;
      chosen = among(earlier.differences) ?? (earlier.readings + 1 >= DRIFT_READINGS ? likeliest : undefined);
    }
    const differences = candidates.map(({ seen }) => seen.difference);
    if (chosen) this.suspicions.delete(name);
    else this.suspicions.set(name, { head, takenAt, differences, readings: (earlier?.readings ?? 0) + 1 });
    return chosen;
  }

  forget(name: string): void {
    this.suspicions.delete(name);
  }
}
