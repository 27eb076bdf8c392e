import { type DescMessage, fromJson, type JsonValue, type MessageShape } from "@bufbuild/protobuf";
import { splitList } from "../../../contract/request.ts";
import {
  BalanceSeriesResponseSchema,
  BalancesResponseSchema,
  LedgerPageSchema,
  PositionsResponseSchema,
} from "../../../generated/v2/wallet/v2/ledger_pb.ts";
import type { WalletService } from "../../../generated/v2/wallet/v2/wallet_pb.ts";
import type { Queries } from "../../../queries/queries.ts";
import { Rendering } from "../reply.ts";
import type { Implementation } from "../rpc-method.ts";

type LedgerRpcs = Pick<
  Implementation<typeof WalletService>,
  "getBalances" | "getLedger" | "getBalanceSeries" | "getPositions"
>;

export function ledgerRpcs({ ledger }: Queries): LedgerRpcs {
  return {
    getBalances: (request, signal) => render(BalancesResponseSchema, ledger.balances(request, { signal })),
    getLedger: (request, signal) =>
      render(LedgerPageSchema, ledger.page({ ...request, kinds: splitList([request.kinds ?? ""]) }, { signal })),
    getBalanceSeries: (request, signal) => render(BalanceSeriesResponseSchema, ledger.series(request, { signal })),
    getPositions: (request, signal) => render(PositionsResponseSchema, ledger.positions(request, { signal })),
  };
}

/** These messages have the answers' own field names, and protoJSON reads a null as absent. */
async function render<Schema extends DescMessage>(
  schema: Schema,
  reading: Promise<object>,
): Promise<Rendering<MessageShape<Schema>>> {
  const answer = await reading;
  return new Rendering(answer, () => fromJson(schema, answer as JsonValue));
}
