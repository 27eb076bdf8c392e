import { countBlocks } from "../../../events/ranges.ts";
import type { NodeService } from "../../../generated/v2/wallet/v2/node_pb.ts";
import type { SeenHead } from "../../../node/pool/head-watch.ts";
import { servedRange } from "../../../queries/blocks.ts";
import type { Completeness } from "../../../queries/completeness.ts";
import { countEvents } from "../../../store/read/event-counts.ts";
import { readOverview } from "../../../store/read/overview.ts";
import type { Reader } from "../../../store/read/reader.ts";
import type { Implementation } from "../endpoint.ts";
import { renderCounts, renderRange, renderWindow } from "./render.ts";

const MAX_RANGES = 1000;

export function nodeService(
  reader: Reader,
  completeness: Completeness,
  upstream: (signal: AbortSignal) => Promise<SeenHead>,
): Implementation<typeof NodeService> {
  return {
    async getCoverage(_, signal) {
      const { chainId, window, runs, gaps } = await reader.snapshot(readOverview, signal);
      return {
        chainId: chainId ?? "",
        indexer: renderWindow(window),
        runs: runs.slice(0, MAX_RANGES).map(renderRange),
        gaps: gaps.slice(0, MAX_RANGES).map(renderRange),
      };
    },
    async getBackfillProgress(_, signal) {
      const { window, runs, gaps, leases } = await reader.snapshot(readOverview, signal);
      return {
        storedBlocks: countBlocks(runs),
        missingBlocks: countBlocks(gaps),
        loading: leases.map(renderRange),
        complete: window.first === 1,
      };
    },
    getEventCount: ({ from, to }, signal) =>
      reader.snapshot(async (sql, window) => {
        if (window.last === 0) completeness.requireStart(window);
        const range = servedRange(completeness, window, from ?? window.first, to ?? Math.max(window.last, from ?? 0));
        return { range: renderRange(range), events: renderCounts(await countEvents(sql, range)) };
      }, signal),
    async getUpstream(_, signal) {
      const { version, chainId, head, irreversible } = await upstream(signal);
      return { version, chainId, headBlock: head, irreversibleBlock: irreversible };
    },
  };
}
