// An indexer limits how far apart the two ends of a period may be. This reads a period of any length all the same.
import { type Covered, describePeriod, type Status, type Totals } from "../contract/answers.ts";
import type { BalanceSeries, LedgerPage } from "../contract/ledger.ts";
import { type Interval, startOfInterval } from "../contract/series.ts";
import { toUnits } from "../events/amounts.ts";
import type { RewardPart } from "../events/event.ts";
import { REWARD_TYPES } from "../events/operations.ts";
import { ALL_TIME, DAY_SECONDS, HOUR_SECONDS, type Period, secondsOf } from "../events/time.ts";
import type { Zone } from "../events/zone.ts";
import { failedAs } from "./errors.ts";

export class LongPeriods {
  /** Each indexer has its own, which it names when it refuses a period. */
  private maxDays = Number.POSITIVE_INFINITY;

  /** Events and rewards: `read` is given the period in pieces that the indexer takes. */
  inPieces<Answer>(
    period: Period,
    status: () => Promise<Status>,
    read: (pieces: Period[]) => Promise<Answer>,
  ): Promise<Answer> {
    return this.withinLimit(period, async (maxDays) =>
      read(maxDays ? splitPeriod(period, maxDays, await status()) : [period]),
    );
  }

  /**
   * Only the indexer can make a ledger's cursor, so a page cannot end where a piece does. It is read with no start, which
   * has no limit. The first day is read on its own, because a period that starts within a day has only a part of its pay.
   */
  ledgerPage(period: Period, read: (period: Period, limit?: number) => Promise<LedgerPage>): Promise<LedgerPage> {
    return this.withinLimit(period, async (maxDays) => {
      if (!maxDays) return read(period);
      const midnight = startOfInterval(period.from, "day") + DAY_SECONDS;
      const page = await read({ ...period, from: ALL_TIME.from });
      const later = page.items.filter(({ timestamp }) => secondsOf(timestamp) >= midnight);
      if (later.length === page.items.length) return page;
      const first = await read({ ...period, to: midnight }, page.items.length - later.length);
      return { ...first, items: [...later, ...first.items], indexer: commonCover([page, first]) };
    });
  }

  /** It is read with no end, which has no limit, and its last interval on its own. */
  balanceSeries(
    period: Period,
    interval: Interval,
    zone: Zone,
    read: (period: Period) => Promise<BalanceSeries>,
  ): Promise<BalanceSeries> {
    return this.withinLimit(period, async (maxDays) => {
      if (!maxDays) return read(period);
      const from = Math.max(period.from, startOfInterval(period.to - 1, interval, zone));
      const [onwards, last] = await Promise.all([read({ ...period, to: ALL_TIME.to }), read({ ...period, from })]);
      const series = [...onwards.series.filter(({ start }) => secondsOf(start) < from), ...last.series];
      const earlier = onwards.days_without_price?.filter(
        (day) => secondsOf(`${day}T00:00:00`) < Math.min(from, zone.local(from)),
      );
      const unpriced = earlier && {
        days_without_price: [...new Set([...earlier, ...(last.days_without_price ?? [])])],
      };
      return { ...last, ...describePeriod(period), ...unpriced, series, indexer: commonCover([onwards, last]) };
    });
  }

  /** `read` is given the indexer's limit only if the period is over it. */
  private async withinLimit<Answer>(period: Period, read: (maxDays?: number) => Promise<Answer>): Promise<Answer> {
    const [{ maxDays }, length] = [this, period.to - period.from];
    try {
      return await read(Number.isFinite(length) && length > maxDays * DAY_SECONDS ? maxDays : undefined);
    } catch (error) {
      if (!failedAs(error, "malformed") || !error.maxDays || error.maxDays >= maxDays) throw error;
      this.maxDays = error.maxDays;
      return this.withinLimit(period, read);
    }
  }
}

/**
 * Newest first, and at least one. The time before the first block and after the present costs no requests; a little
 * of each is kept, so that the indexer still refuses what it does not cover.
 */
function splitPeriod(period: Period, maxDays: number, status: Status): Period[] {
  const within = (seconds: number): number => Math.min(Math.max(seconds, period.from), period.to);
  const from = within(secondsOf(status.first_time) - HOUR_SECONDS);
  let to = within(secondsOf(status.indexed_time) + status.lag_seconds + HOUR_SECONDS);
  const pieces: Period[] = [];
  do {
    pieces.push({ from: Math.max(from, to - maxDays * DAY_SECONDS), to });
    to -= maxDays * DAY_SECONDS;
  } while (to > from);
  return pieces;
}

/** The blocks that all of these answers are exact for. */
export function commonCover(answers: readonly { indexer: Covered }[]): Covered {
  return {
    first_block: Math.max(...answers.map(({ indexer }) => indexer.first_block)),
    indexed_block: Math.min(...answers.map(({ indexer }) => indexer.indexed_block)),
  };
}

export function partsOf(totals: Totals): RewardPart[] {
  return REWARD_TYPES.map((type) => {
    const total = totals[type];
    const amount = toUnits("amount" in total ? total.amount : null);
    const uncredited =
      "uncredited_amount" in total && total.uncredited_amount ? toUnits(total.uncredited_amount) : undefined;
    return { type, count: total.count, amount, vesting: toUnits(total.vesting_amount), uncredited };
  });
}
