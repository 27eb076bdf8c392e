import type { BlockRange } from "../events/event.ts";
import { blockNumbers } from "../events/ranges.ts";
import { NodeError } from "./fault.ts";
import { heightOf } from "./judge.ts";
import type { ChainNode } from "./node.ts";

/** A block's id on the node's current fork, from the header of the block after it. */
export async function readBlockId(node: ChainNode, number: number, signal: AbortSignal): Promise<string> {
  const header = await node.ask((rpc) => rpc.call("get_block_header", [number + 1]), signal);
  if (header === null) throw new NodeError("unavailable", `has no header for block ${number + 1}`);
  const id = (header as { previous?: unknown }).previous;
  if (heightOf(id) !== number) throw new NodeError("bad-reply", `sent a wrong header for block ${number + 1}`);
  return id as string;
}

/** The ids of a range, highest first: if the highest still stands afterwards, so do all that were read after it. */
export async function readBlockIds(
  node: ChainNode,
  range: BlockRange,
  signal: AbortSignal,
): Promise<Map<number, string>> {
  const ids = new Map<number, string>();
  for (const number of blockNumbers(range).reverse()) ids.set(number, await readBlockId(node, number, signal));
  return ids;
}
