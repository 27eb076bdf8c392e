import type { Tail } from "../ingest/tail/tail.ts";
import { type ListenAddress, type Listener, listen } from "../runtime/listen.ts";

/** Answers 200 while the tail gets somewhere, and 503 with the likely cause once it has stalled. */
export function serveLiveness(address: ListenAddress, tail: Tail, maxStallMs: number): Listener {
  return listen(address, "INDEXER_HEALTH_ADDR", () => {
    const { indexedBlock, targetBlock, headBlock, stalledMs } = tail.progress;
    const ok = stalledMs <= maxStallMs;
    const report = {
      ok,
      indexed_block: indexedBlock,
      target_block: targetBlock,
      head_block: headBlock,
      ms_since_progress: stalledMs,
      problem: tail.problem ?? (ok ? undefined : "stalled: the node offers no new block"),
    };
    return Response.json(report, { status: ok ? 200 : 503 });
  });
}
