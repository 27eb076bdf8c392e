import type { Covered, Status, Totals } from "../contract/answers.ts";
import { toUnits } from "../events/amounts.ts";
import type { RewardPart } from "../events/event.ts";
import { REWARD_TYPES } from "../events/operations.ts";
import { DAY_SECONDS, HOUR_SECONDS, type Period, secondsOf } from "../events/time.ts";

/** The longest period that an indexer serves, if this is its refusal of a longer one. */
export function maxDaysIn(error: unknown): number | undefined {
  const [, days] = /more than ([1-9]\d*) days apart/.exec((error as Error).message) ?? [];
  return days ? Number(days) : undefined;
}

export function isTooLong({ from, to }: Period, maxDays: number): boolean {
  return Number.isFinite(to - from) && to - from > maxDays * DAY_SECONDS;
}

/**
 * Newest first, and at least one. The time before the first block and after the present costs no requests; a little
 * of each is kept, so that the indexer still refuses what it does not cover.
 */
export function splitPeriod(period: Period, maxDays: number, status: Status): Period[] {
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
