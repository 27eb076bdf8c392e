import { type Block, TRANSACTION_ID } from "../../../events/event.ts";
import { contains } from "../../../events/ranges.ts";
import { DAY_SECONDS, formatTime, HOUR_SECONDS, type Period } from "../../../events/time.ts";
import type { ExplorerService, GetHistogramRequest } from "../../../generated/v2/wallet/v2/explorer_pb.ts";
import { servedRange } from "../../../history/blocks.ts";
import { invalid } from "../../../history/errors.ts";
import { parseLimit, parsePeriod, required } from "../../../history/request.ts";
import { readStoredBlocks, readTransaction } from "../../../store/block-events.ts";
import { countEvents } from "../../../store/event-counts.ts";
import { findAccounts, readLatestTransfers } from "../../../store/explorer.ts";
import type { Reader } from "../../../store/reader.ts";
import type { Implementation } from "../endpoint.ts";
import { renderCounts, renderEvent, renderWindow } from "./render.ts";

const LIST_LIMITS = { defaultLimit: 20, maxLimit: 100 };
const POINTS = { usual: 30, max: 1000 };

function summarize({ number, time, events }: Block) {
  return { height: BigInt(number), time: formatTime(time), eventCount: events.length };
}

function parseHistogram(request: GetHistogramRequest, lastTime: number): Period & { step: number } {
  const interval = (request.interval ?? "day").trim().toLowerCase();
  if (interval !== "hour" && interval !== "day") throw invalid("interval", "expected hour or day");
  const step = interval === "hour" ? HOUR_SECONDS : DAY_SECONDS;
  const asked = parsePeriod(request, Number.POSITIVE_INFINITY);
  const to = Number.isFinite(asked.to) ? asked.to : lastTime + 1;
  const from = Number.isFinite(asked.from) ? asked.from : (Math.ceil(to / step) - POINTS.usual) * step;
  if (to - from > POINTS.max * step) throw invalid("date range", `it spans more than ${POINTS.max} ${interval}s`);
  return { from, to, step };
}

export function explorerService(reader: Reader): Implementation<typeof ExplorerService> {
  return {
    getLatestBlocks: ({ limit, height }, signal) =>
      reader.snapshot(async (sql, window) => {
        const [count, last] = [parseLimit(limit, LIST_LIMITS), height ?? window.last];
        if (height === undefined && last === 0) return {};
        const range = servedRange(window, Math.min(last, Math.max(window.first, last - count + 1)), last);
        return { blocks: (await readStoredBlocks(sql, range)).reverse().map(summarize) };
      }, signal),

    getLatestTransfers: ({ limit }, signal) =>
      reader.snapshot(async (sql, window) => {
        return { transfers: (await readLatestTransfers(sql, window, parseLimit(limit, LIST_LIMITS))).map(renderEvent) };
      }, signal),

    getSummary: (_, signal) =>
      reader.snapshot(async (sql, window) => {
        if (window.last === 0) return {};
        const [[latest], events, lastDay] = await Promise.all([
          readStoredBlocks(sql, { first: window.last, last: window.last }),
          countEvents(sql, window),
          countEvents(sql, window, { from: window.lastTime - DAY_SECONDS + 1, to: window.lastTime + 1 }),
        ]);
        return {
          indexer: renderWindow(window),
          latestBlock: summarize(latest as Block),
          events: renderCounts(events),
          lastDay: renderCounts(lastDay),
        };
      }, signal),

    getHistogram: (request, signal) =>
      reader.snapshot(async (sql, window) => {
        const { step, ...period } = parseHistogram(request, window.lastTime);
        if (window.last === 0) return {};
        const counts = Map.groupBy(await countEvents(sql, window, period, step), (count) => count.start);
        const points = [];
        for (let start = Math.floor(period.from / step) * step; start < period.to; start += step) {
          points.push({ start: formatTime(start), events: renderCounts(counts.get(start) ?? []) });
        }
        return { points, indexer: renderWindow(window) };
      }, signal),

    search: (request, signal) =>
      reader.snapshot(async (sql, window) => {
        const query = required("query", request.query?.trim().toLowerCase().replace(/^[@#]/, "") || undefined);
        const height = /^\d[\d,]*$/.test(query) ? Number(query.replaceAll(",", "")) : 0;
        const [event] = TRANSACTION_ID.test(query) ? await readTransaction(sql, window, query) : [];
        return {
          accounts: /^[a-z0-9.-]{1,16}$/.test(query) ? await findAccounts(sql, query, LIST_LIMITS.defaultLimit) : [],
          blocks:
            height > 0 && contains(window, height)
              ? (await readStoredBlocks(sql, { first: height, last: height })).map(summarize)
              : [],
          transactions: event ? [{ id: query, height: BigInt(event.block_num) }] : [],
        };
      }, signal),
  };
}
