import type { WalletEvent } from "../events/event.ts";
import { secondsOf } from "../events/time.ts";
import { describePeriod, type Page, type RewardSeries, type RewardTotals, type Status } from "../history/answers.ts";
import { encodeCursor } from "../history/cursor.ts";
import type { Interval } from "../history/series.ts";
import { type Call, UNAVAILABLE, WalletHistoryError } from "./rpc.ts";
import { type Place, placeAfter, type Query, type Slice, type Source } from "./source.ts";

const STATUS_LIFE_MS = 3000;

export class IndexerSource implements Source {
  private readonly call: Call;
  private readonly maxLagSeconds: number;
  private seen: { status: Promise<Status>; at: number; failure?: unknown } | undefined;

  constructor(call: Call, maxLagSeconds: number) {
    this.call = call;
    this.maxLagSeconds = maxLagSeconds;
  }

  async page(query: Query, place: Place | undefined, limit: number): Promise<Slice> {
    const { account, period, types, counterparty } = query;
    const items: WalletEvent[] = [];
    let skip = place?.skip ?? 0;
    let cursor = place ? encodeCursor(account, { block: place.block + 1, seq: 0 }) : null;
    while (true) {
      const params = {
        account,
        ...describePeriod(period),
        op_types: types,
        counterparty,
        cursor,
        limit: limit - items.length + skip,
      };
      const [page, status] = await this.ask<Page>("get_wallet_history", params);
      if (place && page.indexer.indexed_block < place.block)
        throw new WalletHistoryError(UNAVAILABLE, "the indexer is behind this page");
      cursor = page.next_cursor;
      if (!cursor) requireCover(query, page, status);
      items.push(...page.items.filter((item) => item.block_num !== place?.block || skip-- <= 0));
      skip = Math.max(0, skip);
      if (!cursor || items.length >= limit) {
        const more = items.splice(limit).length > 0 || cursor;
        return { items, next: more ? placeAfter(items, place) : undefined, indexer: page.indexer };
      }
    }
  }

  async totals(query: Query): Promise<RewardTotals> {
    const [totals, status] = await this.ask<RewardTotals>("get_reward_totals", {
      account: query.account,
      ...describePeriod(query.period),
    });
    requireCover(query, totals, status);
    return totals;
  }

  async series(query: Query, interval: Interval): Promise<RewardSeries> {
    const [series, status] = await this.ask<RewardSeries>("get_reward_series", {
      account: query.account,
      ...describePeriod(query.period),
      interval,
    });
    requireCover(query, series, status);
    return series;
  }

  /** Fails when the indexer is too far behind. */
  status(): Promise<Status> {
    if (!this.seen || Date.now() - this.seen.at > STATUS_LIFE_MS) {
      const seen: typeof this.seen = { status: this.readStatus(), at: Date.now() };
      // With no node to go to meanwhile, a failure is no reason to stay away.
      seen.status.catch((failure) =>
        Object.assign(seen, { failure, at: Number.isFinite(this.maxLagSeconds) ? Date.now() : 0 }),
      );
      this.seen = seen;
    }
    return this.seen.status;
  }

  /** Beside the status, not after it, so that an answer takes one round trip. */
  private async ask<Answer>(method: string, params: object): Promise<[Answer, Status]> {
    const status = this.status();
    if (this.seen?.failure) throw this.seen.failure;
    return Promise.all([this.call<Answer>(`wallet_history.${method}`, params), status]);
  }

  private async readStatus(): Promise<Status> {
    // This request cannot be malformed, whatever code a plain node or a gateway gives it.
    const status = await this.call<Status>("wallet_history.get_status", {}).catch((cause) => {
      throw new WalletHistoryError(UNAVAILABLE, cause.message, { cause });
    });
    if (status.lag_seconds <= this.maxLagSeconds) return status;
    throw new WalletHistoryError(UNAVAILABLE, `the indexer is ${status.lag_seconds} s behind`);
  }
}

/** An operator may let the indexer answer from part of the history. A wallet must not take that for the whole. */
function requireCover({ period }: Query, { indexer }: Pick<Page, "indexer">, status: Status): void {
  const covered =
    indexer.first_block === 1 ||
    (indexer.first_block > 1 &&
      indexer.first_block <= status.first_block &&
      period.from >= secondsOf(status.first_time));
  if (!covered) throw new WalletHistoryError(UNAVAILABLE, "history incomplete");
}
