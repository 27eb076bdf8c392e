import {
  addUp,
  describePeriod,
  type Page,
  type RewardSeries,
  type RewardTotals,
  type Status,
} from "../contract/answers.ts";
import { encodeCursor } from "../contract/cursor.ts";
import type { AccountBalances } from "../contract/ledger.ts";
import { type Interval, toSeries } from "../contract/series.ts";
import { BLOCK_SECONDS, type Period, secondsOf } from "../events/time.ts";
import { type IdentifiedEvent, identifier } from "../proofs/event-ids.ts";
import { failedAs, failure } from "./errors.ts";
import { commonCover, type LongPeriods, partsOf } from "./long-periods.ts";
import type { CurrentPositions } from "./node-account.ts";
import { type PositionsPage, readPositions } from "./positions.ts";
import type { Call } from "./rpc.ts";
import { type Bookmark, bookmarkAfter, endsBeyond, type Query, type Slice, type Source } from "./source.ts";

const STATUS_LIFE_MS = 3000;

export class IndexerSource implements Source {
  private readonly call: Call;
  private readonly maxLagSeconds: number;
  private readonly periods: LongPeriods;
  private seen: { status: Promise<Status>; at: number; failure?: unknown } | undefined;

  constructor(call: Call, maxLagSeconds: number, periods: LongPeriods) {
    this.periods = periods;
    this.call = call;
    this.maxLagSeconds = maxLagSeconds;
  }

  page(query: Query, bookmark: Bookmark | undefined, limit: number): Promise<Slice> {
    return this.periods.inPieces(
      query.period,
      () => this.status(),
      (pieces) => this.readPage(query, pieces, bookmark, limit),
    );
  }

  async totals(query: Query): Promise<RewardTotals> {
    const answers = await this.sums<RewardTotals>("get_reward_totals", query);
    return {
      account: query.account,
      ...describePeriod(query.period),
      totals: addUp(answers.flatMap(({ totals }) => partsOf(totals))),
      indexer: commonCover(answers),
    };
  }

  async series(query: Query, interval: Interval): Promise<RewardSeries> {
    const answers = await this.sums<RewardSeries>("get_reward_series", query, interval);
    const rewards = answers.flatMap(({ series }) =>
      series.map(({ start, totals }) => ({ seconds: secondsOf(start), parts: partsOf(totals) })),
    );
    return {
      account: query.account,
      ...describePeriod(query.period),
      interval,
      series: toSeries(rewards, interval),
      indexer: commonCover(answers),
    };
  }

  async balances(account: string): Promise<AccountBalances> {
    const [answer, { indexed_time, lag_seconds }] = await this.ask<AccountBalances>("get_balances", { account });
    this.requireFreshLedger(lag_seconds + secondsOf(indexed_time) - secondsOf(answer.timestamp));
    return answer;
  }

  async positions(account: string): Promise<CurrentPositions> {
    const answer = await readPositions(
      async (paging) => (await this.ask<PositionsPage>("get_positions", { account, ...paging }))[0],
    );
    const { indexed_block, lag_seconds } = await this.status();
    this.requireFreshLedger(lag_seconds + (indexed_block - answer.block_num) * BLOCK_SECONDS);
    return { ...answer, unknown: [] };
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

  private requireFreshLedger(lag: number): void {
    if (lag > this.maxLagSeconds) throw failure("unavailable", `the ledger is ${lag} s behind`);
  }

  private async readPage(
    query: Query,
    pieces: Period[],
    bookmark: Bookmark | undefined,
    limit: number,
  ): Promise<Slice> {
    const { account, types, counterparty, direction, memo } = query;
    const pages: Page[] = [];
    const items: IdentifiedEvent[] = [];
    const identify = identifier();
    let skip = bookmark?.skip ?? 0;
    for (const period of pieces) {
      let cursor = bookmark ? encodeCursor(account, { block: bookmark.block + 1, seq: 0 }) : null;
      do {
        const params = {
          account,
          ...describePeriod(period),
          op_types: types,
          counterparty,
          direction,
          memo,
          cursor,
          limit: Math.max(1, limit - items.length + skip),
        };
        const [page, status] = await this.ask<Page>("get_wallet_history", params);
        if (bookmark && page.indexer.indexed_block < bookmark.block)
          throw failure("unavailable", "the indexer is behind this page");
        this.requireEnd(period, status);
        pages.push(page);
        cursor = page.next_cursor;
        if (!cursor) requireCover(period, page, status);
        items.push(...page.items.map(identify).filter((item) => item.block_num !== bookmark?.block || skip-- <= 0));
        skip = Math.max(0, skip);
        if (items.splice(limit).length > 0 || (cursor && items.length === limit))
          return { items, next: bookmarkAfter(items, bookmark), indexer: commonCover(pages) };
      } while (cursor);
    }
    return { items, next: undefined, indexer: commonCover(pages) };
  }

  private sums<Answer extends Pick<Page, "indexer">>(
    method: string,
    query: Query,
    interval?: Interval,
  ): Promise<Answer[]> {
    return this.periods.inPieces(
      query.period,
      () => this.status(),
      async (pieces) => {
        const answers: Answer[] = [];
        for (const period of pieces) {
          const [answer, status] = await this.ask<Answer>(method, {
            account: query.account,
            ...describePeriod(period),
            interval,
          });
          requireCover(period, answer, status);
          this.requireEnd(period, status);
          answers.push(answer);
        }
        return answers;
      },
    );
  }

  /** An indexer that serves a part of the history does not refuse this itself. With no node, its lag is the caller's to judge. */
  private requireEnd(period: Period, { indexed_time, lag_seconds }: Status): void {
    const lastTime = secondsOf(indexed_time);
    if (Number.isFinite(this.maxLagSeconds) && endsBeyond(period, lastTime, lastTime + lag_seconds))
      throw failure("incomplete", "history incomplete");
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
      throw failedAs(cause, "malformed") ? failure("unavailable", cause.message, { cause }) : cause;
    });
    if (status.lag_seconds <= this.maxLagSeconds) return status;
    throw failure("unavailable", `the indexer is ${status.lag_seconds} s behind`);
  }
}

/** An operator may let the indexer answer from part of the history. A wallet must not take that for the whole. */
function requireCover(period: Period, { indexer }: Pick<Page, "indexer">, status: Status): void {
  const covered =
    indexer.first_block === 1 ||
    (indexer.first_block > 1 &&
      indexer.first_block <= status.first_block &&
      period.from >= secondsOf(status.first_time));
  if (!covered) throw failure("incomplete", "history incomplete");
}
