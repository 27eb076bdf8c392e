import { NodeError } from "./rpc/fault.ts";
import type { RpcClient } from "./rpc/rpc.ts";

/** The most that `readAccountNames` gives. */
export const MOST_NAMES = 999;

/** At the node's head, with its pending transactions. A name that is no account is left out. */
export async function readNodeAccounts(rpc: RpcClient, names: readonly string[]): Promise<Record<string, unknown>[]> {
  const accounts = await rpc.call("get_accounts", [names]);
  if (!Array.isArray(accounts)) throw new NodeError("bad-reply", "answered get_accounts with no list");
  return accounts.filter((account) => account !== null);
}

/** The next names, in order. None are left when it gives none. */
export async function readAccountNames(rpc: RpcClient, after: string, limit: number): Promise<string[]> {
  const names = await rpc.call("lookup_accounts", [after, limit + 1]);
  if (!Array.isArray(names)) throw new NodeError("bad-reply", "answered lookup_accounts with no list");
  return names.filter((name) => typeof name === "string" && name > after).slice(0, limit);
}
