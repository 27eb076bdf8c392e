// What checks have seen of one account, and what each difference from the booked ledger is laid on.
import { dayOf } from "../events/time.ts";
import { BALANCES, type Changes, FIELDS, isNothing, plus } from "./balances.ts";
import { PROPOSAL_FEE } from "./other-rules.ts";
import { firstWhere } from "./search.ts";
import { type Lowest, TREASURY } from "./state.ts";

/** The most that one guessed fee takes. */
const MOST_PER_FEE = 10_000_000n;
/** Three minutes, which outlasts a passing fault of a node. */
const OPEN_BLOCKS = 60;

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
 * An account's findings after one more observation. A finding is open to revision until a check agrees with it some
 * minutes later. That check must be `sure` of its block: otherwise both may have made the same mistake.
 */
export function revise(subject: Subject, earlier: readonly Finding[], seen: Observation, sure: boolean): Finding[] {
  const kept = earlier.filter((finding) => !finding.seen.provisional);
  const next = (): Finding => findingAfter(subject, kept.at(-1)?.seen, seen);
  if (!agrees(next())) {
    while (isReplaced(subject, kept, seen)) kept.pop();
    kept.length = countUpheld(subject, kept, seen);
    dropOneOfTheDay(kept);
  }
  const last = kept.at(-1);
  if (last && agrees(next())) {
    if (!agrees(last) && !(sure && seen.block >= last.seen.block + OPEN_BLOCKS)) return kept;
    if (agrees(last) && !seen.provisional) kept.pop();
  }
  return [...kept, next()];
}

/** Whether an observation takes the place of the last finding. What was unexplained on an earlier day stays on that day. */
function isReplaced(subject: Subject, kept: readonly Finding[], seen: Observation): boolean {
  const last = kept.at(-1);
  if (!last || agrees(last)) return false;
  if (isNothing(last.unexplained) || dayOf(last.seen.time) === dayOf(seen.time)) return true;
  // Unless that day has only just ended, and most of it has gone again.
  const sizeAfter = (before?: Finding): bigint => sizeOf(findingAfter(subject, before?.seen, seen).unexplained);
  return seen.block < last.seen.block + OPEN_BLOCKS && 2n * sizeAfter(kept.at(-2)) < sizeOf(last.unexplained);
}

/** How many findings stay. Where the difference is again what it was at an earlier check, those since then go. */
function countUpheld(subject: Subject, kept: readonly Finding[], seen: Observation): number {
  const feeOf = ({ fees, seen: { guessedFees } }: Finding, before?: Finding): bigint =>
    fees && fees / (guessedFees - (before?.seen.guessedFees ?? 0n));
  const usualFees = kept.map((finding, place) => feeOf(finding, kept[place - 1]));
  for (let count = kept.length; count >= (subject.opening ? 0 : 1); count--) {
    const finding = findingAfter(subject, kept[count - 1]?.seen, seen);
    if (!isNothing(finding.unexplained)) continue;
    // A proposal that was made meanwhile must have cost what an earlier one did.
    if (finding.fees === 0n || usualFees.slice(0, count).includes(feeOf(finding, kept[count - 1]))) return count;
  }
  return kept.length;
}

/** Keeps the list short. The last finding stays, so that it can be gone back to, and so do an opening and a fee. */
function dropOneOfTheDay(kept: Finding[]): void {
  const [older, agreed, newer] = kept.slice(-4) as Finding[];
  if (kept.length < 4 || !older || !agreed || !newer || agrees(older) || !agrees(agreed)) return;
  const arePlain =
    !older.opening && older.fees === 0n && newer.seen.guessedFees === (kept.at(-5)?.seen.guessedFees ?? 0n);
  if (arePlain && dayOf(older.seen.time) === dayOf(newer.seen.time))
    kept.splice(-4, 3, {
      ...newer,
      vests: newer.vests + older.vests,
      unexplained: plus(newer.unexplained, older.unexplained),
    });
}

/** In millionths, with one VESTS counted as one BLURT. */
function sizeOf(changes: Changes): bigint {
  return FIELDS.reduce((size, field) => {
    const units = (changes[field] ?? 0n) * 10n ** BigInt(6 - BALANCES[field].decimals);
    return size + (units < 0n ? -units : units);
  }, 0n);
}
