import { parseAmount, toUnits } from "../../events/amounts.ts";
import { BALANCES, type Changes, NODE_FIELDS } from "../../ledger/balances.ts";
import { NodeError } from "../../node/rpc/fault.ts";
import type { RpcClient } from "../../node/rpc/rpc.ts";

/** At the node's head, with its pending transactions. A name that is no account is left out. */
export async function readNodeBalances(rpc: RpcClient, names: readonly string[]): Promise<Map<string, Changes>> {
  const accounts = await rpc.call("get_accounts", [names]);
  if (!Array.isArray(accounts)) throw new NodeError("bad-reply", "answered get_accounts with no list");
  const found = (accounts as (Record<string, unknown> | null)[]).filter((account) => account !== null);
  return new Map(found.map((account) => [String(account.name), balancesOf(account)]));
}

function balancesOf(account: Record<string, unknown>): Changes {
  const balances = NODE_FIELDS.map((field) => {
    const amount = parseAmount(account[field], BALANCES[field]);
    if (amount === undefined) throw new NodeError("bad-reply", `answered get_accounts without a usable ${field}`);
    return [field, toUnits(amount)];
  });
  return Object.fromEntries(balances);
}

/** The next names, in order. None are left when it gives none. */
export async function readAccountNames(rpc: RpcClient, after: string, limit: number): Promise<string[]> {
  const names = await rpc.call("lookup_accounts", [after, limit + 1]);
  if (!Array.isArray(names)) throw new NodeError("bad-reply", "answered lookup_accounts with no list");
  return names.filter((name) => typeof name === "string" && name > after).slice(0, limit);
}
