import { failedAssertion, historyPage, type Outcome } from "./account-history.ts";
import { nodeTime } from "./blocks.ts";
import type { SimulatedChain } from "./chain.ts";
import { LedgerChain } from "./ledger-chain.ts";

export interface RpcCall {
  id?: unknown;
  method: string;
  params?: unknown[];
}

export interface RpcReply {
  jsonrpc: "2.0";
  result?: unknown;
  error?: { code: number; message: string };
  id: unknown;
}

type Method = (chain: SimulatedChain, params: unknown[]) => unknown;

const PREFIX = "condenser_api.";

const METHODS: Record<string, Method> = {
  get_ops_in_block: (chain, [number]) =>
    Number(number) > chain.lastListed ? [] : (chain.replies(Number(number))?.operations ?? []),
  get_block: (chain, [number]) => chain.replies(Number(number))?.block ?? null,
  get_block_header(chain, [number]) {
    const block = chain.replies(Number(number))?.block;
    return block ? { previous: block.previous, timestamp: block.timestamp, witness: block.witness } : null;
  },
  get_dynamic_global_properties(chain) {
    const { number, id, time } = chain.header(chain.head);
    return {
      head_block_number: number,
      head_block_id: id,
      time: nodeTime(time),
      last_irreversible_block_num: chain.irreversible,
      current_supply: "388032944.425 BLURT",
      total_vesting_fund_blurt: "175652921.921 BLURT",
      total_vesting_shares: "175652738.045912 VESTS",
      ...(chain instanceof LedgerChain && chain.stateAt(number).dgp),
    };
  },
  get_config: (chain) => ({ BLURT_CHAIN_ID: chain.chainId, BLURT_BLOCK_INTERVAL: 3, BLURT_ADDRESS_PREFIX: "BLT" }),
  get_version: () => ({ blockchain_version: "0.7.0", blurt_revision: "simulated", fc_revision: "simulated" }),
};

const MAX_NAMES = 1000;

/** Only a chain that knows its balances has these. */
const ACCOUNT_METHODS: Record<string, (chain: LedgerChain, params: unknown[]) => Outcome> = {
  get_accounts: (chain, [names]) => ({ result: chain.accounts(names as string[]) }),
  lookup_accounts(chain, [lowest, limit]) {
    if (Number(limit) > MAX_NAMES) return failedAssertion(`limit <= ${MAX_NAMES}: `);
    const names = Object.keys(chain.stateAt(chain.head).accounts).filter((name) => name >= String(lowest));
    return { result: names.sort().slice(0, Number(limit)) };
  },
  get_account_history: (chain, params) => historyPage((name) => chain.historyOf(name), { kind: "chainbase" }, params),
};

/** The call with its method's bare name, whether it came as `condenser_api.x` or through `call`. */
export function plainCall(call: RpcCall): Required<RpcCall> {
  const { id = null, method = "", params = [] } = call;
  if (method === "call") return plainCall({ id, method: `${params[0]}.${params[1]}`, params: params[2] as unknown[] });
  return { id, method: method.startsWith(PREFIX) ? method.slice(PREFIX.length) : method, params };
}

export function answer(chain: SimulatedChain, { id, method, params }: Required<RpcCall>): RpcReply {
  if (Object.hasOwn(METHODS, method)) return { jsonrpc: "2.0", result: METHODS[method]?.(chain, params), id };
  if (chain instanceof LedgerChain && Object.hasOwn(ACCOUNT_METHODS, method))
    return { jsonrpc: "2.0", ...ACCOUNT_METHODS[method]?.(chain, params), id };
  return { jsonrpc: "2.0", error: { code: -32002, message: `Assert Exception: Could not find API ${method}` }, id };
}
