// What checks have seen of one account, and what each difference from the booked ledger is laid on.
import { dayOf } from "../events/time.ts";
import { BALANCES, type Changes, FIELDS, isNothing, plus } from "./balances.ts";
import { PROPOSAL_FEE } from "./other-rules.ts";
import { firstWhere } from "./search.ts";
import { type Lowest, TREASURY } from "./state.ts";

/** The most that one guessed fee takes. */
const MOST_PER_FEE = 10_000_000n;

/** What a node said that an account held after a block. This much outlasts a rebuild. */
export interface Sighting {
  block: number;
  /** A reading does not name its block, and may be of one as early as this. */
  earliest: number;
  /** The block of the check before, if no observation stands for that. */
  since?: number;
  /** It stands only until the next check, because the ledger had not booked its block. */
  provisional: boolean;
  balances: Changes;
}

/** A sighting, held against the booked ledger at its block. */
export interface Observation extends Sighting {
  time: number;
  difference: Changes;
  guessedVests: bigint;
  guessedFees: bigint;
  lowest?: Lowest;
}

/** What an observation found beyond those before it. */
export interface Finding {
  seen: Observation;
  /** Only the first has one, and only if the booked ledger lacks it. */
  opening?: Changes;
  /** Laid on the fees and power-ups that were guessed since the observation before. */
  fees: bigint;
  vests: bigint;
  unexplained: Changes;
}

/** The treasury's gain from what was laid on others' fees, summed up to its n-th guessed fee. */
export type Gain = [guessedFees: bigint, total: bigint];

export interface Subject {
  name: string;
  /** As booked. */
  opening: Changes | undefined;
  /** In rising order, and for the treasury alone. */
  gains: readonly Gain[];
}

/** An estimated rate is within 0.001%, and the VESTS that it gives are rounded. */
export function errorOf(guessedVests: bigint): bigint {
  return guessedVests > 0n ? guessedVests / 100_000n + 2n : 0n;
}

export function gainAt({ gains }: Subject, guessedFees: bigint): bigint {
  return gains[firstWhere(gains, ([count]) => count > guessedFees) - 1]?.[1] ?? 0n;
}

export function agrees({ opening, fees, vests, unexplained }: Finding): boolean {
  return !opening && fees === 0n && vests === 0n && isNothing(unexplained);
}

/** What is left of an observation's difference once that of an earlier one is taken for granted. */
export function restAfter(subject: Subject, before: Observation | undefined, seen: Observation): Changes {
  const gained = gainAt(subject, seen.guessedFees) - gainAt(subject, before?.guessedFees ?? 0n);
  return plus(seen.difference, plus({ balance: gained }, before?.difference), -1n);
}

export function findingAfter(subject: Subject, before: Observation | undefined, seen: Observation): Finding {
  const error = errorOf(seen.guessedVests - (before?.guessedVests ?? 0n));
  let feeCount = subject.name === TREASURY ? 0n : seen.guessedFees - (before?.guessedFees ?? 0n);
  let rest = restAfter(subject, before, seen);
  let opening: Changes | undefined;
  if (!before && !subject.opening) {
    const { balance: lowBalance = 0n, vests: lowVests = 0n, sinceGuess = 0n } = seen.lowest ?? {};
    const { balance = 0n, vesting_shares: vests = 0n } = rest;
    const vestsFloor = -lowVests <= error ? 0n : -lowVests;
    opening = plus({
      balance: balance + lowBalance >= 0n ? balance : -lowBalance,
      vesting_shares: vests > vestsFloor + (vestsFloor ? -error : error) ? vests : vestsFloor,
    });
    rest = plus(rest, opening, -1n);
    // A larger fee would make some later balance negative.
    if (balance + sinceGuess < 0n) feeCount = 0n;
  }
  const { balance = 0n, vesting_shares = 0n } = rest;
  // A fee may also have been lower than its guess, but not below nothing.
  const fees =
    balance > feeCount * PROPOSAL_FEE ? 0n : -balance > feeCount * MOST_PER_FEE ? -feeCount * MOST_PER_FEE : balance;
  const vests = vesting_shares <= error && -vesting_shares <= error ? vesting_shares : 0n;
  return { seen, opening, fees, vests, unexplained: plus(rest, { balance: fees, vesting_shares: vests }, -1n) };
}

/**
 * An account's findings after one more observation. A finding is open to revision until a later one agrees with it,
 * which counts only if the account was `atRest`: otherwise both may have taken the same pending transaction for booked.
 */
export function revise(subject: Subject, earlier: readonly Finding[], seen: Observation, atRest: boolean): Finding[] {
  const kept = earlier.filter((finding) => !finding.seen.provisional);
  const next = (): Finding => findingAfter(subject, kept.at(-1)?.seen, seen);
  const isToday = (finding: Finding): boolean => dayOf(finding.seen.time) === dayOf(seen.time);
  if (!agrees(next())) {
    const isOpen = (last?: Finding) => last && !agrees(last) && (isNothing(last.unexplained) || isToday(last));
    while (isOpen(kept.at(-1))) kept.pop();
    kept.length = countUpheld(subject, kept, next());
    // One finding for a day keeps the list short, but an opening and a fee stay as they were agreed.
    const [found, agreed] = kept.slice(-2);
    if (found && agreed && agrees(agreed) && isToday(found) && !agrees(found) && !agrees(next()))
      if (!found.opening && found.fees === 0n && next().fees === 0n) kept.length -= 2;
  }
  const last = kept.at(-1);
  if (last && agrees(next())) {
    if (!agrees(last) && !atRest) return kept;
    if (agrees(last) && !seen.provisional) kept.pop();
  }
  return [...kept, next()];
}

/** How many findings stay. Those go that the newest undoes, so that without them next to nothing is unexplained. */
function countUpheld(subject: Subject, kept: readonly Finding[], { seen, unexplained }: Finding): number {
  const distance = (before?: Observation): bigint => sizeOf(restAfter(subject, before, seen));
  if (isNothing(unexplained)) return kept.length;
  const [size, farthest] = [sizeOf(unexplained), distance(kept.at(-1)?.seen)];
  for (let count = kept.length - 1; count >= (subject.opening ? 0 : 1); count--) {
    const before = kept[count - 1]?.seen;
    if (distance(before) < farthest && 10n * sizeOf(findingAfter(subject, before, seen).unexplained) < size)
      return count;
  }
  return kept.length;
}

/** In millionths, with one VESTS counted as one BLURT. */
function sizeOf(changes: Changes): bigint {
  return FIELDS.reduce((size, field) => {
    const units = (changes[field] ?? 0n) * 10n ** BigInt(6 - BALANCES[field].decimals);
    return size + (units < 0n ? -units : units);
  }, 0n);
}
