import type { Interval } from "../../contract/series.ts";
import type { DatedRewards, RewardPart } from "../../events/event.ts";
import { DAY_SECONDS, dayOf, type Period } from "../../events/time.ts";
import type { Abortable } from "../../runtime/waiting.ts";
import type { Queryable } from "../../store/connection.ts";
import { type EarlyTime, MOST_UNSEALED, readLifetimeRewards } from "../../store/read/lifetime-rewards.ts";
import type { Reader } from "../../store/read/reader.ts";
import { readRewardSums } from "../../store/read/reward-sums.ts";
import { readUncreditedTime, type UncreditedTime } from "../../store/read/uncredited.ts";
import { blocksOfPeriod, type Tip } from "../../store/read/window.ts";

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

/** The same for all time, from the seal and in one statement. */
export class SealedRewards {
  private readonly uncredited = new WeakMap<Tip, UncreditedTime & EarlyTime>();

  constructor(private readonly reader: Reader) {}

  /** Undefined if they must be added up from the events. */
  async read(tip: Tip, account: string, asker?: Abortable): Promise<RewardPart[] | undefined> {
    if (tip.first !== 1 || tip.sealedBlock === 0 || tip.last - tip.sealedBlock > MOST_UNSEALED) return undefined;
    return this.reader.readQuick(
      `totals ${tip.stamp}`,
      account,
      (sql, accounts) => this.readAll(sql, tip, accounts),
      asker,
    );
  }

  private async readAll(sql: Queryable, tip: Tip, accounts: string[]): Promise<(RewardPart[] | undefined)[]> {
    const time = this.uncredited.get(tip) ?? (await readUncreditedBlocks(sql, tip));
    this.uncredited.set(tip, time);
    return (await readLifetimeRewards(sql, tip, accounts, Number.isFinite(time.until) ? time : undefined)).map(
      (found) => {
        for (const part of found?.parts ?? []) {
          const ofAuthor = time.until === Number.POSITIVE_INFINITY ? part.amount : (found?.early as bigint);
          const early = part.type === "author_reward" ? ofAuthor : 0n;
          part.uncredited = time.ended || early === part.amount ? early : undefined;
        }
        return found?.parts;
      },
    );
  }
}

async function readUncreditedBlocks(sql: Queryable, tip: Tip): Promise<UncreditedTime & EarlyTime> {
  const time = await readUncreditedTime(sql, tip, tip.ledgerBlock);
  const { first, last } = await blocksOfPeriod(sql, tip, { from: dayOf(time.until) * DAY_SECONDS, to: time.until });
  return { ...time, first, last };
}
