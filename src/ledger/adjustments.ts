// One account's findings, as they are added to the booked ledger when answering.
import { dayOf } from "../events/time.ts";
import { addChanges, type Balances, type Changes, isNothing, plus } from "./balances.ts";
import type { Basis, Entry } from "./entry.ts";
import { errorOf, type Finding, findingAfter, gainAt, type Observation, type Subject } from "./findings.ts";
import { firstWhere } from "./search.ts";
import {
  addToSums,
  balancesIn,
  FEES,
  GUESSED_FEES,
  GUESSED_VESTS,
  noSums,
  SLOT_OF_FIELD,
  type Sums,
  subtractSums,
} from "./sums.ts";

export interface Unexplained {
  block: number;
  /** Its cause lies after this block. */
  since: number;
  changes: Changes;
}

/** Where the booked ledger stands. */
export interface Booked {
  height: number;
  hasGenesis: boolean;
  /** The first block whose rules are not all known. */
  unknownFrom: number;
}

/** What has been laid on the guesses, once so much has been guessed. */
type Laid = { guessed: bigint; total: bigint }[];

export class Adjustments {
  readonly findings: Finding[] = [];
  /** Oldest first, and at most one for a day. */
  readonly unexplained: (Unexplained & { day: number; total: Changes })[] = [];
  /** Undefined until a check has found it. */
  readonly opening: Changes | undefined;
  private readonly laidFees: Laid = [];
  private readonly laidVests: Laid = [];
  /** Every figure after this block may be off. */
  private doubtedAfter = Number.POSITIVE_INFINITY;

  constructor(
    readonly subject: Subject,
    observations: readonly Observation[],
    private readonly booked: Booked,
  ) {
    for (const seen of observations) this.add(seen);
    this.opening = subject.opening ?? this.findings[0]?.opening;
  }

  /** Whether any figure differs from the booked one. */
  get changesFigures(): boolean {
    return this.findings.some(
      ({ fees, vests, unexplained, opening }) => fees || vests || opening || !isNothing(unexplained),
    );
  }

  with(findings: readonly Finding[]): Adjustments {
    return new Adjustments(
      this.subject,
      findings.map(({ seen }) => seen),
      this.booked,
    );
  }

  /** `sums` are the booked ones. What is unexplained counts up to `block`. */
  balancesAt(sums: Sums, block: number): Balances {
    const balances = balancesIn(sums, this.opening);
    if (this.unexplained.length > 0) addChanges(balances, this.unexplainedUpTo(block));
    if (sums[GUESSED_FEES] || sums[GUESSED_VESTS]) addChanges(balances, this.laidAt(sums, block));
    return balances;
  }

  /** For an entry that has brought the booked sums to these. */
  changesOf(entry: Pick<Entry, "kind" | "changes" | "guessed">, sums: Sums, block: number): Changes {
    if (!entry.guessed && !(sums[GUESSED_VESTS] && entry.changes.vesting_shares)) return entry.changes;
    const own = noSums();
    addToSums(own, entry, 0n);
    return plus(plus(entry.changes, this.laidAt(sums, block)), this.laidAt(subtractSums(sums, own), block), -1n);
  }

  feesAt(sums: Sums): bigint {
    return (sums[FEES] as bigint) - this.laidOnFees(sums[GUESSED_FEES] as bigint);
  }

  /** What the account's first so many guessed fees take from its balance. */
  laidOnFees(count: bigint): bigint {
    return shareAt(this.laidFees, count);
  }

  basisAt(sums: Sums, block: number): Basis {
    const { findings, booked } = this;
    if (!booked.hasGenesis || block > this.doubtedAfter) return "estimated";
    if (block < booked.unknownFrom) return "exact";
    const place = firstWhere(findings, ({ seen }) => seen.block >= block);
    const [before, after, guessed] = [findings[place - 1]?.seen, findings[place]?.seen, sums[GUESSED_VESTS] as bigint];
    // The errors of two power-ups can cancel, so a check says nothing of the time between them.
    if (!after || (guessed > (before?.guessedVests ?? 0n) && guessed < after.guessedVests)) return "estimated";
    return isNothing(this.laidAt(sums, block)) ? "exact" : "estimated";
  }

  private add(seen: Observation): void {
    const { height, unknownFrom } = this.booked;
    const before = this.findings.at(-1)?.seen;
    const finding = findingAfter(this.subject, before, seen);
    this.findings.push(finding);
    this.laidFees.push({ guessed: seen.guessedFees, total: (this.laidFees.at(-1)?.total ?? 0n) + finding.fees });
    this.laidVests.push({ guessed: seen.guessedVests, total: (this.laidVests.at(-1)?.total ?? 0n) + finding.vests });
    if (finding.fees === 0n && isNothing(finding.unexplained)) return;

    const block = Math.min(seen.block, height);
    const since = Math.min(
      block - 1,
      Math.max(before?.earliest ?? seen.since ?? 0, block >= unknownFrom ? unknownFrom - 1 : 0),
    );
    // Missing BLURT may hide other causes than the fees that take it. With no check before, even the opening is in doubt.
    this.doubtedAfter = Math.min(this.doubtedAfter, since || -1);
    if (isNothing(finding.unexplained)) return;
    const [last, day] = [this.unexplained.at(-1), dayOf(seen.time)];
    const merged = last?.day === day || last?.block === block ? this.unexplained.pop() : undefined;
    const [changes, total] = [plus(finding.unexplained, merged?.changes), plus(finding.unexplained, last?.total)];
    if (!isNothing(changes)) this.unexplained.push({ block, since: merged?.since ?? since, changes, day, total });
  }

  private unexplainedUpTo(block: number): Changes {
    return this.unexplained[firstWhere(this.unexplained, (entry) => entry.block > block) - 1]?.total ?? {};
  }

  private laidAt(sums: Sums, block: number): Changes {
    const [fees, guessed] = [sums[GUESSED_FEES] as bigint, sums[GUESSED_VESTS] as bigint];
    const laid = shareAt(this.laidVests, guessed);
    const rest = (this.opening?.vesting_shares ?? 0n) + (this.unexplainedUpTo(block).vesting_shares ?? 0n);
    const held = (sums[SLOT_OF_FIELD.vesting_shares] as bigint) + rest + laid;
    // An account that powers down all that it has must not be left with less than nothing by an estimate.
    const lacking = held < 0n && -held <= 2n * errorOf(guessed) ? -held : 0n;
    return { balance: this.laidOnFees(fees) + gainAt(this.subject, fees), vesting_shares: laid + lacking };
  }
}

/** Each finding is spread over the guesses since the one before, in proportion. */
function shareAt(laid: Laid, guessed: bigint): bigint {
  if (laid.length === 0) return 0n;
  const place = firstWhere(laid, (point) => point.guessed > guessed);
  const [before = { guessed: 0n, total: 0n }, after] = [laid[place - 1], laid[place]];
  if (!after) return before.total;
  return before.total + ((after.total - before.total) * (guessed - before.guessed)) / (after.guessed - before.guessed);
}
