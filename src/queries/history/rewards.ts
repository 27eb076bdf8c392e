import type { Interval } from "../../contract/series.ts";
import type { DatedRewards } from "../../events/event.ts";
import type { Period } from "../../events/time.ts";
import type { Queryable } from "../../store/connection.ts";
import { readRewardSums } from "../../store/read/reward-sums.ts";
import { readUncreditedTime } from "../../store/read/uncredited.ts";
import type { Tip } from "../../store/read/window.ts";

/** An account's rewards over a period, in parts that say how much of them was never credited, where that is known. */
export async function readRewards(
  sql: Queryable,
  window: Tip,
  account: string,
  period: Period,
  interval?: Interval,
): Promise<DatedRewards[]> {
  const { until, ended } = await readUncreditedTime(sql, window, window.ledgerBlock);
  const read = async (from: number, to: number): Promise<DatedRewards[]> =>
    from < to ? readRewardSums(sql, window, account, { from, to }, interval) : [];
  const [earlier, later] = await Promise.all([
    read(period.from, Math.min(period.to, until)),
    read(Math.max(period.from, until), period.to),
  ]);
  for (const part of earlier.flatMap(({ parts }) => parts)) part.uncredited = part.amount;
  if (ended) for (const part of later.flatMap(({ parts }) => parts)) part.uncredited = 0n;
  return [...earlier, ...later];
}
