import { type DescMessage, fromJson, type JsonValue, type MessageShape } from "@bufbuild/protobuf";
import { splitAccounts } from "../../../contract/owner.ts";
import { splitList } from "../../../contract/request.ts";
import {
  BalanceSeriesResponseSchema,
  BalancesResponseSchema,
  CurrenciesResponseSchema,
  LedgerPageSchema,
  PositionsResponseSchema,
  TopAccountsResponseSchema,
} from "../../../generated/v2/wallet/v2/ledger_pb.ts";
import type { WalletService } from "../../../generated/v2/wallet/v2/wallet_pb.ts";
import type { Queries } from "../../../queries/queries.ts";
import { Rendering } from "../reply.ts";
import type { Implementation } from "../rpc-method.ts";

type LedgerRpcs = Pick<
  Implementation<typeof WalletService>,
  "getBalances" | "getLedger" | "getBalanceSeries" | "getPositions" | "getTopAccounts" | "getCurrencies"
>;

export function ledgerRpcs({ ledger }: Queries): LedgerRpcs {
  return {
    getBalances: (request, signal) => render(BalancesResponseSchema, ledger.balances(owned(request), { signal })),
    getLedger: (request, signal) =>
      render(
        LedgerPageSchema,
        ledger.page({ ...owned(request), trx_id: request.trxId, kinds: splitList([request.kinds ?? ""]) }, { signal }),
      ),
    getBalanceSeries: (request, signal) =>
      render(BalanceSeriesResponseSchema, ledger.series(owned(request), { signal })),
    getPositions: (request, signal) => render(PositionsResponseSchema, ledger.positions(request, { signal })),
    getTopAccounts: (request, signal) => render(TopAccountsResponseSchema, ledger.topAccounts(request, { signal })),
    getCurrencies: (_, signal) => render(CurrenciesResponseSchema, ledger.currencies({ signal })),
  };
}

function owned<Request extends { accounts?: string }>(request: Request) {
  return { ...request, accounts: splitAccounts([request.accounts]) };
}

/** These messages have the answers' own field names, and protoJSON reads a null as absent. */
async function render<Schema extends DescMessage>(
  schema: Schema,
  reading: Promise<object>,
): Promise<Rendering<MessageShape<Schema>>> {
  const answer = await reading;
  return new Rendering(answer, () => fromJson(schema, answer as JsonValue));
}
