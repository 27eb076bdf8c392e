import type { NodeService } from "../../../generated/v2/wallet/v2/node_pb.ts";
import type { Queries } from "../../../queries/queries.ts";
import type { Implementation } from "../rpc-method.ts";
import { renderCounts, renderRange, renderWindow } from "./render.ts";

export function nodeService({ index, upstream }: Queries): Implementation<typeof NodeService> {
  return {
    async getCoverage(_, signal) {
      const { chainId, window, runs, gaps } = await index.coverage(signal);
      return {
        chainId: chainId ?? "",
        indexer: renderWindow(window),
        runs: runs.map(renderRange),
        gaps: gaps.map(renderRange),
      };
    },
    async getBackfillProgress(_, signal) {
      const { window, storedBlocks, missingBlocks, leases } = await index.coverage(signal);
      return { storedBlocks, missingBlocks, loading: leases.map(renderRange), complete: window.first === 1 };
    },
    async getEventCount(request, signal) {
      const { range, events } = await index.eventCount(request, signal);
      return { range: renderRange(range), events: renderCounts(events) };
    },
    async getUpstream(_, signal) {
      const { version, chainId, head, irreversible } = await upstream.head(signal);
      return { version, chainId, headBlock: head, irreversibleBlock: irreversible };
    },
  };
}
