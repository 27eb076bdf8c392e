import type { HeadWatch } from "../node/pool/head-watch.ts";
import type { Reader } from "../store/read/reader.ts";
import { AnswerCache } from "./answer-cache.ts";
import { Blocks } from "./chain/blocks.ts";
import { Explorer } from "./chain/explorer.ts";
import { IndexState } from "./chain/index-state.ts";
import { Upstream } from "./chain/upstream.ts";
import { Completeness } from "./completeness.ts";
import { History, type HistoryOptions } from "./history/history.ts";
import { Ledger } from "./ledger/ledger.ts";
import { Proofs } from "./proofs/proofs.ts";
import type { Streams } from "./streams/streams.ts";

/** Everything that may be asked. The transports reach the database and the nodes through this alone. */
export type Queries = ReturnType<typeof createQueries>;

export function createQueries(
  reader: Reader,
  heads: HeadWatch,
  streams: Streams,
  options: HistoryOptions & { cacheBytes: number },
) {
  const cache = new AnswerCache(reader, options.cacheBytes);
  const completeness = new Completeness(options.allowPartial);
  const index = new IndexState(reader, completeness);
  const history = new History(reader, options, async (chainId) => (await heads.head(chainId))?.head, cache);
  return {
    history,
    ledger: new Ledger(reader, options, cache),
    blocks: new Blocks(reader, completeness),
    explorer: new Explorer(reader, completeness),
    proofs: new Proofs(reader, options),
    upstream: new Upstream(index, heads),
    index,
    streams,
  };
}
