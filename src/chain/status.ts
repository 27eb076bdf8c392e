import { NodeError } from "./fault.ts";
import type { RpcClient } from "./rpc.ts";

export interface ChainHead {
  head: number;
  /** 0 when the node reports none. */
  irreversible: number;
}

export async function readHead(rpc: RpcClient): Promise<ChainHead> {
  const properties = (await rpc.call("get_dynamic_global_properties")) as Record<string, unknown> | null;
  const head = properties?.head_block_number;
  const irreversible = properties?.last_irreversible_block_num;
  if (!isBlockNumber(head)) throw new NodeError("bad-reply", "reports no head block");
  return { head, irreversible: isBlockNumber(irreversible) ? Math.min(irreversible, head) : 0 };
}

export async function readChainId(rpc: RpcClient): Promise<string> {
  const chainId = ((await rpc.call("get_config")) as Record<string, unknown> | null)?.BLURT_CHAIN_ID;
  if (typeof chainId === "string" && /^[0-9a-f]{64}$/i.test(chainId)) return chainId.toLowerCase();
  throw new NodeError("bad-reply", "reports no BLURT_CHAIN_ID: is it a Blurt node?");
}

function isBlockNumber(value: unknown): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value < 2 ** 31;
}
