import { type HistoryRequest, splitList } from "../../../contract/request.ts";
import type { OpType } from "../../../events/operations.ts";
import type { WalletService } from "../../../generated/v2/wallet/v2/wallet_pb.ts";
import type { Queries } from "../../../queries/queries.ts";
import { Rendering } from "../reply.ts";
import type { Implementation } from "../rpc-method.ts";
import { renderCovered, renderEvent, renderTotals } from "./render.ts";
import { ledgerRpcs } from "./wallet-ledger.ts";

export function walletService(queries: Queries): Implementation<typeof WalletService> {
  const { history } = queries;

  async function page(request: HistoryRequest, signal: AbortSignal, onlyType?: OpType) {
    const answer = await history.page(request, { signal }, onlyType);
    return new Rendering(answer, () => ({
      account: answer.account,
      items: answer.items.map(renderEvent),
      nextCursor: answer.next_cursor ?? undefined,
      indexer: renderCovered(answer.indexer),
    }));
  }

  return {
    ...ledgerRpcs(queries),
    getHistory: (request, signal) => page({ ...request, op_types: splitList([request.opTypes ?? ""]) }, signal),
    getAuthorRewards: (request, signal) => page(request, signal, "author_reward"),
    getCurationRewards: (request, signal) => page(request, signal, "curation_reward"),
    async getRewardTotals(request, signal) {
      const answer = await history.totals(request, { signal });
      return new Rendering(answer, () => ({
        ...answer,
        totals: renderTotals(answer.totals),
        indexer: renderCovered(answer.indexer),
      }));
    },
    async getRewardSeries(request, signal) {
      const answer = await history.series(request, { signal });
      return new Rendering(answer, () => ({
        ...answer,
        series: answer.series.map(({ start, totals }) => ({ start, totals: renderTotals(totals) })),
        indexer: renderCovered(answer.indexer),
      }));
    },
  };
}
