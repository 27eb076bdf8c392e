import {
  addUp,
  type Covered,
  describePeriod,
  type Page,
  type RewardSeries,
  type RewardTotals,
  type Status,
} from "../contract/answers.ts";
import { decodeCursor, encodeCursor } from "../contract/cursor.ts";
import { invalid } from "../contract/errors.ts";
import {
  type HistoryRequest,
  type PageLimits,
  parseAccount,
  parseCounterparty,
  parseLimit,
  parseOpTypes,
  parsePeriod,
} from "../contract/request.ts";
import { parseInterval, toSeries } from "../contract/series.ts";
import { OP_TYPES, type OpType } from "../events/operations.ts";
import { formatTime } from "../events/time.ts";
import { ledgerHeight } from "../store/ledger/state.ts";
import { readBlockTimes } from "../store/read/blocks.ts";
import { readPage } from "../store/read/pages.ts";
import type { Reader } from "../store/read/reader.ts";
import type { Window } from "../store/read/window.ts";
import { Completeness, type IncompleteError } from "./completeness.ts";
import { EventExport } from "./event-export.ts";
import { readRewards } from "./rewards.ts";

export interface HistoryOptions extends PageLimits {
  maxRangeDays: number;
  allowPartial: boolean;
}

/** What a wallet may ask. Each rule is here once, for every transport. */
export class History {
  private readonly completeness: Completeness;

  constructor(
    private readonly reader: Reader,
    private readonly options: HistoryOptions,
    private readonly headBlock: (chainId: string | null) => Promise<number | undefined>,
  ) {
    this.completeness = new Completeness(options.allowPartial);
  }

  /** `onlyType` takes the place of the request's `op_types`. */
  async page(request: HistoryRequest, signal?: AbortSignal, onlyType?: OpType): Promise<Page> {
    const { account, period, limit, before, counterparty, types: requestedTypes } = this.parse(request);
    const types = onlyType ? [onlyType] : requestedTypes;
    return this.reader.snapshot(async (sql, window) => {
      this.completeness.requireNamedEnd(window, period);
      const items = await readPage(sql, window, { account, types, period, counterparty, before, limit: limit + 1 });
      const last = items.splice(limit).length > 0 ? items.at(-1) : undefined;
      if (!last) this.completeness.requireStart(window, period.from);
      const next_cursor = last ? encodeCursor(account, { block: last.block_num, seq: last.block_seq }) : null;
      return { account, items, next_cursor, indexer: covered(window) };
    }, signal);
  }

  async totals(request: HistoryRequest, signal?: AbortSignal): Promise<RewardTotals> {
    const { account, period } = this.parseForSums(request);
    return this.reader.snapshot(async (sql, window) => {
      this.completeness.requireStart(window, period.from);
      this.completeness.requireNamedEnd(window, period);
      const totals = addUp((await readRewards(sql, window, account, period)).flatMap(({ parts }) => parts));
      return { account, ...describePeriod(period), totals, indexer: covered(window) };
    }, signal);
  }

  async series(request: HistoryRequest, signal?: AbortSignal): Promise<RewardSeries> {
    const { account, period, interval } = this.parseForSums(request);
    return this.reader.snapshot(async (sql, window) => {
      this.completeness.requireStart(window, period.from);
      this.completeness.requireNamedEnd(window, period);
      const series = toSeries(await readRewards(sql, window, account, period, interval), interval);
      return { account, ...describePeriod(period), interval, series, indexer: covered(window) };
    }, signal);
  }

  /** All matching events, of every type unless some are named, over the blocks that are irreversible now. */
  async openExport(request: HistoryRequest, signal?: AbortSignal): Promise<EventExport> {
    // An export is read a piece at a time, so its period needs no cap.
    const { account, period, counterparty } = this.parse(request, Number.POSITIVE_INFINITY);
    const types = parseOpTypes(request.op_types, OP_TYPES);
    const blocks = await this.reader.snapshot(async (sql, window) => {
      const { first, irreversible: last } = window;
      const [lastTime = 0] = first > 0 && last >= first ? await readBlockTimes(sql, { first: last, last }) : [];
      try {
        this.completeness.requireStart(window, period.from);
        // Also without a `to`: nobody checks a file for lag.
        this.completeness.requireEnd(lastTime, period.to);
      } catch (error) {
        throw (error as IncompleteError).explained();
      }
      return { first, last };
    }, signal);
    return new EventExport(this.reader, blocks, { account, period, counterparty, types });
  }

  async status(signal?: AbortSignal): Promise<Status> {
    const [window, ledger_block] = await this.reader.snapshot(
      async (sql, read) => [read, await ledgerHeight(sql)] as const,
      signal,
    );
    const head = await this.headBlock(window.chainId);
    return {
      ...covered(window),
      first_time: formatTime(window.firstTime),
      indexed_time: formatTime(window.lastTime),
      complete: window.first === 1,
      ...(head !== undefined && { head_block: head, lag_blocks: Math.max(0, head - window.last) }),
      lag_seconds: Math.max(0, Math.floor(Date.now() / 1000) - window.lastTime),
      ledger_block,
    };
  }

  /** A bad value is refused even by a method that has no use for the field. */
  private parse(request: HistoryRequest, maxRangeDays = this.options.maxRangeDays) {
    const account = parseAccount(request.account);
    return {
      account,
      period: parsePeriod(request, maxRangeDays),
      limit: parseLimit(request.limit, this.options),
      types: parseOpTypes(request.op_types),
      counterparty: parseCounterparty(request.counterparty),
      interval: parseInterval(request.interval),
      before: request.cursor == null ? undefined : decodeCursor(account, request.cursor),
    };
  }

  private parseForSums(request: HistoryRequest): ReturnType<History["parse"]> {
    if (request.counterparty != null)
      throw invalid("counterparty", "rewards have none, so sums cannot be filtered by it");
    return this.parse(request);
  }
}

function covered(window: Window): Covered {
  return { first_block: window.first, indexed_block: window.last };
}
