import { describeAmounts } from "../../contract/amounts.ts";
import { invalid } from "../../contract/errors.ts";
import type { BalancePoint, BalanceSeries } from "../../contract/ledger.ts";
import { type Interval, nextInterval, startOfInterval } from "../../contract/series.ts";
import { BLURT, fromUnits, VESTS } from "../../events/amounts.ts";
import { DAY_SECONDS, dayOf, formatDay, formatTime, type Period } from "../../events/time.ts";
import { worthOf } from "../../ledger/balances.ts";
import { INCOME_KINDS } from "../../ledger/entry.ts";
import { addFiat, describeFiat, type Fiat, type Prices } from "../../ledger/prices.ts";
import { incomeIn, type Sums, subtractSums, worthIn } from "../../ledger/sums.ts";
import type { Mark } from "../../store/ledger/pay.ts";
import { type AccountLedger, GENESIS } from "./account.ts";
import { describeRate, describeValue } from "./answers.ts";
import { type Figures, type OwnerLedger, sumOf } from "./owner.ts";

/** Accounts times the moments at which each is read. */
const MOST_READINGS = 100_000;

interface Total {
  blurt: bigint;
  vests: bigint;
  value: bigint;
  fiat: Fiat;
}

/** An interval, while the accounts are added to it. */
interface Point {
  start: number;
  end: number;
  rate: bigint;
  day: number;
  held: Figures[];
  totals: Map<(typeof INCOME_KINDS)[number] | "fees", Total>;
}

/** Every interval of the period that the ledger has reached, oldest first. Without a `from`, it starts with the oldest account. */
export async function readBalanceSeries(
  owner: OwnerLedger,
  period: Period,
  interval: Interval,
): Promise<Pick<BalanceSeries, "series" | "days_without_price">> {
  const { ledgers, first, zone, prices } = owner;
  const born = Math.min(...ledgers.map(birthOf));
  first.requireEnd(period.to);
  const to = Math.min(period.to, first.newest.time + 1);
  const from = Math.max(
    GENESIS.time,
    Number.isFinite(period.from) ? period.from : startOfInterval(Math.min(born, to + 2 * DAY_SECONDS), "day", zone),
  );
  const points: Point[] = [];
  for (let start = startOfInterval(from, interval, zone); from < to && start < to; ) {
    const next = nextInterval(start, interval, zone);
    points.push({ start, end: Math.min(next, to), rate: 0n, day: 0, held: [], totals: new Map() });
    start = next;
  }
  const unpriced = new Set<number>();
  if (points.length > 0) {
    const cuts = cutsOf(from, points, prices !== undefined);
    if (cuts.length * ledgers.length > MOST_READINGS)
      throw invalid("date range", `the accounts times the days are over ${MOST_READINGS}; ask for a shorter period`);
    const marks = await owner.marksBefore(cuts);
    for (const [place, ledger] of ledgers.entries())
      await addAccount(owner, ledger, { cuts, marks: marks[place] as Mark[], points, unpriced });
  }
  for (const { day } of points) if (prices?.on(day) === null) unpriced.add(day);
  return {
    series: points.map((point) => describePoint(point, prices)),
    ...(prices && { days_without_price: [...unpriced].sort((a, b) => a - b).map(formatDay) }),
  };
}

function birthOf({ opening, newest, kept, adjustments }: AccountLedger): number {
  const hasAlwaysBeen = Object.keys(opening).length > 0 || (!kept.since && adjustments.unexplained.length > 0);
  return hasAlwaysBeen ? GENESIS.time : kept.since || (newest.unlisted ? newest.time : Number.POSITIVE_INFINITY);
}

/** Where the sums are read: the period's start, each interval's end, and the first UTC midnight or, for prices, every one. */
function cutsOf(from: number, points: readonly Point[], everyDay: boolean): number[] {
  const cuts = new Set([from, ...points.map(({ end }) => end)]);
  const to = points.at(-1)?.end as number;
  const last = everyDay ? to : Math.min(to, from + DAY_SECONDS);
  for (let midnight = (dayOf(from) + 1) * DAY_SECONDS; midnight <= last; midnight += DAY_SECONDS) cuts.add(midnight);
  return [...cuts].sort((a, b) => a - b);
}

async function addAccount(
  owner: OwnerLedger,
  ledger: AccountLedger,
  { cuts, marks, points, unpriced }: { cuts: number[]; marks: Mark[]; points: Point[]; unpriced: Set<number> },
): Promise<void> {
  const { prices } = owner;
  const sums = await ledger.sumsAt(marks);
  const firstMidnight = Math.min((dayOf(cuts[0] as number) + 1) * DAY_SECONDS, cuts.at(-1) as number);
  for (let [place, next] = [1, 0]; place < cuts.length; place++) {
    const [point, cut, mark] = [points[next] as Point, cuts[place] as number, marks[place] as Mark];
    const [before, after, day] = [sums[place - 1] as Sums, sums[place] as Sums, dayOf(cut - 1)];
    const add = (item: Parameters<Point["totals"]["get"]>[0], blurt: bigint, vests: bigint, value: bigint): void => {
      if (blurt === 0n && vests === 0n && value === 0n) return;
      const total = point.totals.getOrInsert(item, { blurt: 0n, vests: 0n, value: 0n, fiat: 0n });
      total.blurt += blurt;
      total.vests += vests;
      total.value += value;
      if (prices) total.fiat = addFiat(total.fiat, prices.valueOf(value, day));
      if (prices?.on(day) === null) unpriced.add(day);
    };
    const change = subtractSums(after, before);
    for (const kind of INCOME_KINDS) add(kind, ...incomeIn(change, kind));
    add("fees", 0n, 0n, ledger.adjustments.feesAt(after) - ledger.adjustments.feesAt(before));
    if (cut === firstMidnight) {
      // The first day's pay is one entry, at that entry's rate, also where the period takes only a part of it.
      const [, pay, worth] = incomeIn(subtractSums(after, sums[0] as Sums), "producer_reward");
      add("producer_reward", 0n, 0n, worthOf(pay, mark.rate) - worth);
    }
    if (cut < point.end) continue;
    point.held.push(ledger.figuresAt(after, mark.number));
    [point.rate, point.day] = [mark.rate, owner.zone.dayOf(cut - 1)];
    next++;
  }
}

function describePoint({ start, rate, day, held, totals }: Point, prices: Prices | undefined): BalancePoint {
  const { balances, basis } = sumOf(held);
  const income: BalancePoint["income"] = {};
  for (const kind of INCOME_KINDS) {
    const total = totals.get(kind);
    if (!total) continue;
    income[kind] = {
      amount: fromUnits(total.blurt, BLURT),
      vesting_amount: fromUnits(total.vests, VESTS),
      value: fromUnits(total.value, BLURT),
      ...(prices && { fiat_value: describeFiat(total.fiat) }),
    };
  }
  const { value: fees, fiat } = totals.get("fees") ?? { value: 0n, fiat: 0n };
  return {
    start: formatTime(start),
    balances: describeAmounts(balances),
    vesting_rate: describeRate(rate),
    income,
    fees: fromUnits(fees, BLURT),
    basis,
    ...(prices && { ...describeValue(prices, worthIn(balances, rate), day), fees_fiat_value: describeFiat(fiat) }),
  };
}
