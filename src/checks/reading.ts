import { parseAmount, toUnits } from "../events/amounts.ts";
import { BALANCES, type Changes, NODE_FIELDS } from "../ledger/balances.ts";
import { readNodeAccounts } from "../node/accounts.ts";
import { NodeError } from "../node/rpc/fault.ts";
import type { RpcClient } from "../node/rpc/rpc.ts";

/** One reply to `get_accounts`. It may hold pending transactions, and come from a backend that lags. */
export interface Reading {
  /** What the node gave as its head just afterwards. */
  head: number;
  takenAt: number;
  balances: Map<string, Changes>;
}

export async function readNodeBalances(rpc: RpcClient, names: readonly string[]): Promise<Reading["balances"]> {
  return new Map((await readNodeAccounts(rpc, names)).map((account) => [String(account.name), balancesOf(account)]));
}

function balancesOf(account: Record<string, unknown>): Changes {
  const balances = NODE_FIELDS.map((field) => {
    const amount = parseAmount(account[field], BALANCES[field]);
    if (amount === undefined) throw new NodeError("bad-reply", `answered get_accounts without a usable ${field}`);
    return [field, toUnits(amount)];
  });
  return Object.fromEntries(balances);
}
