// What a node can say of an account now, from `get_accounts`.
import type { Amounts } from "../contract/ledger.ts";
import { type Asset, BLURT, fromUnits, parseAmount, toUnits, VESTS } from "../events/amounts.ts";
import { BALANCES, NODE_FIELDS, RATE, rateOf } from "../ledger/balances.ts";
import { failure } from "./errors.ts";
import type { PositionList, WholePositions } from "./positions.ts";
import type { Call } from "./rpc.ts";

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

/** A list that the source cannot give is absent, and named in `unknown`. An empty list means that there are none. */
export interface CurrentPositions
  extends Pick<WholePositions, "account" | "block_num" | "power_down">,
    Partial<Pick<WholePositions, PositionList>> {
  unknown: PositionList[];
}

/** The node has no list, but for most a count or a sum, which shows when the list is empty. */
const TOTALS: Record<PositionList, string | undefined> = {
  delegations_out: "delegated_vesting_shares",
  delegations_in: "received_vesting_shares",
  expiring_delegations: "delegated_vesting_shares",
  savings_withdrawals: "savings_withdraw_requests",
  escrows: undefined,
  withdraw_routes: "withdraw_routes",
};

type Reply = Record<string, unknown>;

/** As on the indexer, a name that no account has holds nothing. */
const NO_ACCOUNT: Reply = {
  ...Object.fromEntries(
    NODE_FIELDS.map((field) => [field, `${fromUnits(0n, BALANCES[field])} ${BALANCES[field].symbol}`]),
  ),
  vesting_withdraw_rate: "0.000000 VESTS",
  savings_withdraw_requests: 0,
  withdraw_routes: 0,
};

export async function nodePositions(call: Call, account: string): Promise<CurrentPositions> {
  const { chain, held } = await readAccount(call, account);
  const block_num = chain.head_block_number as number;
  const positions: CurrentPositions = { account, block_num, power_down: powerDownOf(held), unknown: [] };
  for (const [list, total] of Object.entries(TOTALS) as [PositionList, string | undefined][]) {
    if (total && Number.parseFloat(String(held[total])) === 0) positions[list] = [];
    else positions.unknown.push(list);
  }
  return positions;
}

function powerDownOf(held: Reply): CurrentPositions["power_down"] {
  const weekly_amount = amountIn(held, "vesting_withdraw_rate", VESTS);
  if (toUnits(weekly_amount) === 0n) return null;
  const left = BigInt(textIn(held, "to_withdraw", /^\d+$/)) - BigInt(textIn(held, "withdrawn", /^\d+$/));
  const next = textIn(held, "next_vesting_withdrawal", /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/);
  return { weekly_amount, next_date: `${next}Z`, remaining: fromUnits(left, VESTS) };
}

export async function nodeBalances(call: Call, account: string): Promise<CurrentBalances> {
  const { chain, held } = await readAccount(call, account);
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

async function readAccount(call: Call, account: string): Promise<{ chain: Reply; held: Reply }> {
  const chain = await call<Reply>("condenser_api.get_dynamic_global_properties", []);
  const [held = NO_ACCOUNT] = await call<Reply[]>("condenser_api.get_accounts", [[account]]);
  return { chain, held };
}

function amountIn(reply: Reply, field: string, asset: Asset): string {
  return parseAmount(reply[field], asset) ?? unusable(field);
}

function textIn(reply: Reply, field: string, shape: RegExp): string {
  return shape.exec(String(reply[field]))?.[0] ?? unusable(field);
}

function unusable(field: string): never {
  throw failure("unavailable", `the node gave no usable ${field}`);
}
