import { invalid } from "../../contract/errors.ts";
import { parseLimit, parsePeriod, required } from "../../contract/request.ts";
import { TRANSACTION_ID } from "../../events/event.ts";
import { contains } from "../../events/ranges.ts";
import { ALL_TIME, DAY_SECONDS, HOUR_SECONDS, type Period } from "../../events/time.ts";
import { type BlockSummary, readBlockSummaries, readTransaction } from "../../store/read/blocks.ts";
import { countEvents } from "../../store/read/event-counts.ts";
import { findAccounts, readLatestTransfers } from "../../store/read/explorer.ts";
import type { Reader } from "../../store/read/reader.ts";
import type { Completeness } from "../completeness.ts";
import { identify } from "../event-ids.ts";
import { servedRange } from "./blocks.ts";
import { bulkSnapshot } from "./bulk.ts";

const LIST_LIMITS = { defaultLimit: 20, maxLimit: 100 };
const POINTS = { usual: 30, max: 1000 };

type HistogramRequest = { from?: string; to?: string; interval?: string };

interface Found {
  blocks?: BlockSummary[];
  transactions?: { id: string; height: number }[];
  accounts?: string[];
}

function parseHistogram(request: HistogramRequest, lastTime: number): Period & { step: number } {
  const interval = (request.interval ?? "day").trim().toLowerCase();
  if (interval !== "hour" && interval !== "day") throw invalid("interval", "expected hour or day");
  const step = interval === "hour" ? HOUR_SECONDS : DAY_SECONDS;
  const asked = parsePeriod(request, Number.POSITIVE_INFINITY);
  const to = Number.isFinite(asked.to) ? asked.to : lastTime + 1;
  const from = Number.isFinite(asked.from) ? asked.from : (Math.ceil(to / step) - POINTS.usual) * step;
  if (to - from > POINTS.max * step) throw invalid("date range", `it spans more than ${POINTS.max} ${interval}s`);
  return { from, to, step };
}

/** Lists, counts and search over the whole chain. */
export class Explorer {
  constructor(
    private readonly reader: Reader,
    private readonly completeness: Completeness,
  ) {}

  latestBlocks({ limit, height }: { limit?: number; height?: number }, signal: AbortSignal) {
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        const [count, last] = [parseLimit(limit, LIST_LIMITS), height ?? window.last];
        // A list that is short says that the chain begins there.
        if (last - count + 1 < window.first || window.first === 0) this.completeness.requireStart(window);
        if (height === undefined && last === 0) return [];
        const range = servedRange(
          this.completeness,
          window,
          Math.min(last, Math.max(window.first, last - count + 1)),
          last,
        );
        return (await readBlockSummaries(sql, range)).reverse();
      },
      signal,
    );
  }

  latestTransfers(limit: number | undefined, signal: AbortSignal) {
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        const count = parseLimit(limit, LIST_LIMITS);
        const transfers = await readLatestTransfers(sql, window, count);
        if (transfers.length < count) this.completeness.requireStart(window);
        return identify(transfers, "newest first");
      },
      signal,
    );
  }

  /** Undefined while nothing is served. */
  summary(signal: AbortSignal) {
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        this.completeness.requireStart(window);
        if (window.last === 0) return undefined;
        const [[latest], events, lastDay] = await Promise.all([
          readBlockSummaries(sql, { first: window.last, last: window.last }),
          countEvents(sql, window),
          countEvents(sql, window, { from: window.lastTime - DAY_SECONDS + 1, to: window.lastTime + 1 }),
        ]);
        return { window, latest: latest as BlockSummary, events, lastDay };
      },
      signal,
    );
  }

  /** Undefined while nothing is served. */
  histogram(request: HistogramRequest, signal: AbortSignal) {
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        const { step, ...period } = parseHistogram(request, window.lastTime);
        this.completeness.requireStart(window, period.from);
        this.completeness.requireNamedEnd(window, request.to === undefined ? ALL_TIME : period);
        if (window.last === 0) return undefined;
        const counts = Map.groupBy(await countEvents(sql, window, period, step), (count) => count.start);
        const points = [];
        for (let start = Math.floor(period.from / step) * step; start < period.to; start += step) {
          points.push({ start, events: counts.get(start) ?? [] });
        }
        return { points, window };
      },
      signal,
    );
  }

  search(typed: string | undefined, signal: AbortSignal): Promise<Found> {
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        const query = required("query", typed?.trim().toLowerCase().replace(/^[@#]/, "") || undefined);
        if (TRANSACTION_ID.test(query)) {
          const [event] = await readTransaction(sql, window, query);
          if (!event) this.completeness.requireWhole(window);
          return { transactions: event ? [{ id: query, height: event.block_num }] : [] };
        }
        if (/^\d[\d,]*$/.test(query)) {
          const height = Number(query.replaceAll(",", ""));
          this.completeness.requireBlock(window, height);
          if (height === 0 || !contains(window, height)) return {};
          return { blocks: await readBlockSummaries(sql, { first: height, last: height }) };
        }
        if (!/^[a-z0-9.-]{1,16}$/.test(query)) return {};
        const accounts = await findAccounts(sql, query, LIST_LIMITS.defaultLimit);
        // A short list that lacks the very name says that there is no such account.
        if (accounts[0] !== query && accounts.length < LIST_LIMITS.defaultLimit) this.completeness.requireWhole(window);
        return { accounts };
      },
      signal,
    );
  }
}
