import {
  addUp,
  describePeriod,
  type Page,
  type RewardSeries,
  type RewardTotals,
  type Status,
} from "../../contract/answers.ts";
import { decodeCursor, encodeCursor } from "../../contract/cursor.ts";
import { invalid } from "../../contract/errors.ts";
import { type FilterRequest, parseFilters } from "../../contract/filters.ts";
import {
  type HistoryRequest,
  type PageLimits,
  parseAccount,
  parseCounterparty,
  parseLimit,
  parseOpTypes,
  parsePeriod,
} from "../../contract/request.ts";
import { type Interval, parseInterval, toSeries } from "../../contract/series.ts";
import type { DatedRewards, Position } from "../../events/event.ts";
import { DEFAULT_OP_TYPES, OP_TYPES, type OpType } from "../../events/operations.ts";
import { formatTime, type Period } from "../../events/time.ts";
import { blockOfId, EVENT_ID } from "../../proofs/event-ids.ts";
import type { Abortable } from "../../runtime/waiting.ts";
import type { Queryable } from "../../store/connection.ts";
import { readBlockTimes } from "../../store/read/blocks.ts";
import { type PageQuery, readPage, readPagesAt, shapeOf } from "../../store/read/pages.ts";
import type { Reader } from "../../store/read/reader.ts";
import type { Tip } from "../../store/read/window.ts";
import { AnswerCache, covered, type Read } from "../answer-cache.ts";
import { bulkSnapshot } from "../chain/bulk.ts";
import { Completeness, dependsOnClock, IncompleteError } from "../completeness.ts";
import { findEvent, identifyPage } from "../event-ids.ts";
import { EventExport } from "./export.ts";
import { readRewards, SealedRewards } from "./rewards.ts";

export const LARGEST_QUICK_PAGE = 200;

export interface HistoryOptions extends PageLimits {
  maxRangeDays: number;
  allowPartial: boolean;
}

/** What a wallet may ask. Each rule is here once, for every transport. */
export class History {
  readonly completeness: Completeness;
  private readonly sealed: SealedRewards;

  constructor(
    private readonly reader: Reader,
    private readonly options: HistoryOptions,
    private readonly headBlock: (chainId: string | null) => Promise<number | undefined>,
    private readonly cache = new AnswerCache(reader, 0),
  ) {
    this.completeness = new Completeness(options.allowPartial);
    this.sealed = new SealedRewards(reader);
  }

  /** `onlyType` takes the place of the request's `op_types`. */
  async page(request: HistoryRequest & FilterRequest, asker?: Abortable, onlyType?: OpType): Promise<Page> {
    const { account, period, limit, place, counterparty, types: requestedTypes } = this.parse(request);
    const before = typeof place === "string" ? await this.positionOf(account, place, asker) : place;
    const types = onlyType ? [onlyType] : requestedTypes;
    const filters = parseFilters(request);
    const question = JSON.stringify([
      "page",
      types === DEFAULT_OP_TYPES || types,
      period.from,
      period.to,
      limit,
      counterparty,
      filters.direction,
      filters.memo,
      before,
    ]);
    const query = { account, types, period, counterparty, ...filters, before, limit: limit + 1 };
    const pageOf = (items: Page["items"], tip: Tip): Read<Page> => {
      this.completeness.requireNamedEnd(tip, period);
      const last = items.splice(limit).length > 0 ? items.at(-1) : undefined;
      if (!last) this.completeness.requireStart(tip, period.from);
      const next_cursor = last ? encodeCursor(account, { block: last.block_num, seq: last.block_seq }) : null;
      const holds = dependsOnClock(period.to, tip) ? "now" : "account";
      return { answer: { account, items, next_cursor, indexer: covered(tip) }, tip, holds };
    };
    return await this.cache.answer(account, question, async (tip) => {
      const read = async (sql: Queryable, queries: PageQuery[]): Promise<(Page["items"] | undefined)[]> => {
        const pages = await readPagesAt(sql, tip, queries, tip.revision);
        return Promise.all(pages.map((events, place) => events && identifyPage(sql, events, queries[place]?.before)));
      };
      // A memo together with a counterparty can make a page read many more rows than it returns.
      const isQuick = limit <= LARGEST_QUICK_PAGE && !(counterparty && filters.memo);
      const items = isQuick
        ? await this.reader.readQuick(`page ${shapeOf(query)} ${tip.stamp}`, query, read, asker)
        : (await this.reader.read((sql) => read(sql, [query]), asker?.signal))[0];
      if (items) return pageOf(items, tip);
      return this.reader.snapshot(
        async (sql, now) => pageOf(await identifyPage(sql, await readPage(sql, now, query), before), now),
        asker?.signal,
      );
    });
  }

  private positionOf(account: string, id: string, asker: Abortable | undefined): Promise<Position> {
    return bulkSnapshot(
      this.reader,
      (sql, window) => {
        const block = blockOfId("cursor", id);
        if (block < window.first || block > window.last) throw new IncompleteError(`block ${block} is not served`);
        return findEvent(sql, "cursor", id, account);
      },
      asker?.signal ?? new AbortController().signal,
    );
  }

  async totals(request: HistoryRequest, asker?: Abortable): Promise<RewardTotals> {
    const { account, period } = this.parseForSums(request);
    return await this.sums(account, period, undefined, asker, (rewards) => ({
      totals: addUp(rewards.flatMap(({ parts }) => parts)),
    }));
  }

  async series(request: HistoryRequest, asker?: Abortable): Promise<RewardSeries> {
    const { account, period, interval } = this.parseForSums(request);
    return await this.sums(account, period, interval, asker, (rewards) => ({
      interval,
      series: toSeries(rewards, interval),
    }));
  }

  /** All matching events, of every type unless some are named, over the blocks that are irreversible now. */
  async openExport(request: HistoryRequest & FilterRequest, signal?: AbortSignal): Promise<EventExport> {
    // An export is read a piece at a time, so its period needs no cap.
    const { account, period, counterparty } = this.parse(request, Number.POSITIVE_INFINITY);
    const [types, filters] = [parseOpTypes(request.op_types, OP_TYPES), parseFilters(request)];
    const { blocks, to } = await this.reader.snapshot(async (sql, window) => {
      const { first, irreversible: last } = window;
      const [lastTime = 0] = first > 0 && last >= first ? await readBlockTimes(sql, { first: last, last }) : [];
      try {
        this.completeness.requireStart(window, period.from);
        this.completeness.requireEndOfFile(lastTime, period.to);
      } catch (error) {
        throw (error as IncompleteError).explained();
      }
      return { blocks: { first, last }, to: Math.min(period.to, lastTime) };
    }, signal);
    return new EventExport(
      this.reader,
      blocks,
      { account, period, counterparty, types, ...filters },
      { from: period.from, to },
    );
  }

  async status(): Promise<Status> {
    const window = await this.cache.tip();
    const head = await this.headBlock(window.chainId);
    return {
      ...covered(window),
      first_time: formatTime(window.firstTime),
      indexed_time: formatTime(window.lastTime),
      complete: window.first === 1,
      ...(head !== undefined && { head_block: head, lag_blocks: Math.max(0, head - window.last) }),
      lag_seconds: Math.max(0, Math.floor(Date.now() / 1000) - window.lastTime),
      ledger_block: window.ledgerBlock,
    };
  }

  private sums<Sums extends object>(
    account: string,
    period: Period,
    interval: Interval | undefined,
    asker: Abortable | undefined,
    addUpAs: (rewards: DatedRewards[]) => Sums,
  ) {
    const answerOf = (rewards: DatedRewards[], tip: Tip) => {
      // What is not known to be credited becomes known as the ledger goes on.
      const isSettled = rewards.every(({ parts }) =>
        parts.every((part) => part.uncredited !== undefined || !part.amount),
      );
      const holds: Read<Sums>["holds"] = dependsOnClock(period.to, tip) ? "now" : isSettled ? "account" : "tip";
      return { answer: { account, ...describePeriod(period), ...addUpAs(rewards), indexer: covered(tip) }, tip, holds };
    };
    const isLifetime = !interval && !Number.isFinite(period.from) && !Number.isFinite(period.to);
    return this.cache.answer(account, `sums ${period.from} ${period.to} ${interval}`, async (known) => {
      const parts = isLifetime && (await this.sealed.read(known, account, asker));
      if (parts) return answerOf([{ seconds: 0, parts }], known);
      return this.reader.snapshot(async (sql, tip) => {
        this.completeness.requireStart(tip, period.from);
        this.completeness.requireNamedEnd(tip, period);
        return answerOf(await readRewards(sql, tip, account, period, interval), tip);
      }, asker?.signal);
    });
  }

  /** A bad value is refused even by a method that has no use for the field. */
  private parse(request: HistoryRequest, maxRangeDays = this.options.maxRangeDays) {
    const [account, { cursor }] = [parseAccount(request.account), request];
    return {
      account,
      period: parsePeriod(request, maxRangeDays),
      limit: parseLimit(request.limit, this.options),
      types: parseOpTypes(request.op_types),
      counterparty: parseCounterparty(request.counterparty),
      interval: parseInterval(request.interval),
      place: cursor == null ? undefined : EVENT_ID.test(cursor) ? cursor : decodeCursor(account, cursor),
    };
  }

  private parseForSums(request: HistoryRequest): ReturnType<History["parse"]> {
    if (request.counterparty != null)
      throw invalid("counterparty", "rewards have none, so sums cannot be filtered by it");
    return this.parse(request);
  }
}
