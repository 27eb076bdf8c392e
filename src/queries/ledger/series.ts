import { describeAmounts } from "../../contract/amounts.ts";
import type { BalancePoint } from "../../contract/ledger.ts";
import { type Interval, startOfInterval } from "../../contract/series.ts";
import { BLURT, fromUnits, VESTS } from "../../events/amounts.ts";
import { DAY_SECONDS, formatTime, type Period } from "../../events/time.ts";
import { worthOf } from "../../ledger/balances.ts";
import { INCOME_KINDS } from "../../ledger/entry.ts";
import { incomeIn, type Sums, subtractSums } from "../../ledger/sums.ts";
import type { Mark } from "../../store/ledger/pay.ts";
import { type AccountLedger, GENESIS } from "./account.ts";
import { describeRate } from "./answers.ts";

const LONGEST_DAYS = { day: 1, week: 7, month: 31 };

/** Every interval of the period that the ledger has reached, oldest first. Without a `from`, it starts with the account. */
export async function readBalanceSeries(
  ledger: AccountLedger,
  period: Period,
  interval: Interval,
): Promise<BalancePoint[]> {
  const { opening, newest, kept, adjustments } = ledger;
  ledger.requireEnd(period.to);
  const hasAlwaysBeen = Object.keys(opening).length > 0 || (!kept.since && adjustments.unexplained.length > 0);
  const born = hasAlwaysBeen ? GENESIS.time : kept.since || (newest.unlisted && newest.time);
  if (!born && !Number.isFinite(period.from)) return [];
  const from = Math.max(
    GENESIS.time,
    Number.isFinite(period.from) ? period.from : startOfInterval(born as number, "day"),
  );
  const to = Math.min(period.to, newest.time + 1);
  if (from >= to) return [];
  const starts = [];
  for (let start = startOfInterval(from, interval); start < to; ) {
    starts.push(start);
    start = startOfInterval(start + LONGEST_DAYS[interval] * DAY_SECONDS, interval);
  }
  const firstMidnight = Math.min(to, startOfInterval(from, "day") + DAY_SECONDS);
  const [first, midnight, ...ends] = await ledger.marksBefore([from, firstMidnight, ...starts.slice(1), to]);
  const [firstSums, midnightSums, ...sums] = (await ledger.sumsAt([first, midnight, ...ends] as Mark[])) as [
    Sums,
    Sums,
    ...Sums[],
  ];
  // The first day's pay is one entry, at that entry's rate, also where the period takes only a part of it.
  const [, firstPay, firstWorth] = incomeIn(subtractSums(midnightSums, firstSums), "producer_reward");
  const revaluation = worthOf(firstPay, (midnight as Mark).rate) - firstWorth;

  return starts.map((start, place) => {
    const [end, closing] = [ends[place] as Mark, sums[place] as Sums];
    const before = sums[place - 1] ?? firstSums;
    const [change, { balances, basis }] = [subtractSums(closing, before), ledger.figuresAt(closing, end.number)];
    const income: BalancePoint["income"] = {};
    for (const kind of INCOME_KINDS) {
      const [blurt, vests, worth] = incomeIn(change, kind);
      if (blurt === 0n && vests === 0n) continue;
      const value = worth + (place === 0 && kind === "producer_reward" ? revaluation : 0n);
      income[kind] = {
        amount: fromUnits(blurt, BLURT),
        vesting_amount: fromUnits(vests, VESTS),
        value: fromUnits(value, BLURT),
      };
    }
    return {
      start: formatTime(start),
      balances: describeAmounts(balances),
      vesting_rate: describeRate(end.rate),
      income,
      fees: fromUnits(adjustments.feesAt(closing) - adjustments.feesAt(before), BLURT),
      basis,
    };
  });
}
