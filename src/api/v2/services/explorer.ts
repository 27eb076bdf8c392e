import { formatTime } from "../../../events/time.ts";
import type { ExplorerService } from "../../../generated/v2/wallet/v2/explorer_pb.ts";
import type { Queries } from "../../../queries/queries.ts";
import type { Implementation } from "../rpc-method.ts";
import { renderCounts, renderEvent, renderHeight, renderWindow } from "./render.ts";

function renderBlock(block: { height: number; time: number; eventCount: number }) {
  return { ...renderHeight(block), time: formatTime(block.time) };
}

export function explorerService({ explorer }: Queries): Implementation<typeof ExplorerService> {
  return {
    getLatestBlocks: async (request, signal) => ({
      blocks: (await explorer.latestBlocks(request, signal)).map(renderBlock),
    }),
    getLatestTransfers: async ({ limit }, signal) => ({
      transfers: (await explorer.latestTransfers(limit, signal)).map(renderEvent),
    }),
    async getSummary(_, signal) {
      const found = await explorer.summary(signal);
      if (!found) return {};
      return {
        indexer: renderWindow(found.window),
        latestBlock: renderBlock(found.latest),
        events: renderCounts(found.events),
        lastDay: renderCounts(found.lastDay),
      };
    },
    async getHistogram(request, signal) {
      const found = await explorer.histogram(request, signal);
      if (!found) return {};
      const points = found.points.map(({ start, events }) => ({
        start: formatTime(start),
        events: renderCounts(events),
      }));
      return { points, indexer: renderWindow(found.window) };
    },
    async search({ query }, signal) {
      const { accounts, blocks, transactions } = await explorer.search(query, signal);
      return { accounts, blocks: blocks?.map(renderBlock), transactions: transactions?.map(renderHeight) };
    },
  };
}
