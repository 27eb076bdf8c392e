import { invalid } from "../contract/errors.ts";
import type { Amounts } from "../contract/ledger.ts";
import { type Asset, BLURT, fromUnits, parseAmount, toUnits, VESTS } from "../events/amounts.ts";
import { BALANCES, NODE_FIELDS, RATE, rateOf } from "../ledger/balances.ts";
import { type Call, UNAVAILABLE, WalletHistoryError } from "./rpc.ts";

type LedgerOnly = "pending_savings_balance" | "escrow_balance";

/** What both sources can say of an account now. */
export interface CurrentBalances {
  account: string;
  /** From a node, its head just before the balances were read, which is still reversible. */
  block_num: number;
  timestamp: string;
  balances: Omit<Amounts, LedgerOnly> & Partial<Pick<Amounts, LedgerOnly>>;
  vesting_rate: string;
}

export async function nodeBalances(call: Call, account: string): Promise<CurrentBalances> {
  const chain = await call<Record<string, unknown>>("condenser_api.get_dynamic_global_properties", []);
  const [held] = await call<Record<string, unknown>[]>("condenser_api.get_accounts", [[account]]);
  if (!held) throw invalid("account", "there is no such account; check the spelling");
  const fund = toUnits(amountIn(chain, "total_vesting_fund_blurt", BLURT));
  const shares = toUnits(amountIn(chain, "total_vesting_shares", VESTS));
  const balances = NODE_FIELDS.map((field) => [field, amountIn(held, field, BALANCES[field])]);
  return {
    account,
    block_num: chain.head_block_number as number,
    timestamp: `${chain.time}Z`,
    balances: Object.fromEntries(balances),
    vesting_rate: fromUnits(rateOf(fund, shares), RATE),
  };
}

function amountIn(reply: Record<string, unknown>, field: string, asset: Asset): string {
  const amount = parseAmount(reply[field], asset);
  if (amount === undefined) throw new WalletHistoryError(UNAVAILABLE, `the node gave no usable ${field}`);
  return amount;
}
