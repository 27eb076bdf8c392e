import { NodeError } from "./fault.ts";
import type { RpcClient } from "./rpc.ts";

export interface ChainHead {
  head: number;
  /** 0 when the node reports none. */
  irreversible: number;
  /** All that the node said, unchecked. */
  properties: Record<string, unknown>;
}

export async function readHead(rpc: RpcClient): Promise<ChainHead> {
  const properties = (await rpc.call("get_dynamic_global_properties")) as Record<string, unknown> | null;
  const head = properties?.head_block_number;
  const irreversible = properties?.last_irreversible_block_num;
  if (!isBlockNumber(head)) throw new NodeError("bad-reply", "reports no head block");
  return {
    head,
    irreversible: isBlockNumber(irreversible) ? Math.min(irreversible, head) : 0,
    properties: properties ?? {},
  };
}

export async function readChainId(rpc: RpcClient): Promise<string> {
  const chainId = ((await rpc.call("get_config")) as Record<string, unknown> | null)?.BLURT_CHAIN_ID;
  if (typeof chainId === "string" && /^[0-9a-f]{64}$/i.test(chainId)) return chainId.toLowerCase();
  throw new NodeError("bad-reply", "reports no BLURT_CHAIN_ID: is it a Blurt node?");
}

/** Empty if the node will not say. */
export async function readVersion(rpc: RpcClient): Promise<string> {
  const reply = (await rpc.call("get_version").catch(() => null)) as Record<string, unknown> | null;
  return String(reply?.blockchain_version ?? "").slice(0, 40);
}

function isBlockNumber(value: unknown): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value < 2 ** 31;
}
