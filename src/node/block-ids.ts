import type { BlockRange } from "../events/event.ts";
import { blockNumbers } from "../events/ranges.ts";
import { pause } from "../runtime/waiting.ts";
import { heightOf } from "./checks/doubled.ts";
import type { ChainNode } from "./pool/node.ts";
import { NodeError } from "./rpc/fault.ts";

const TRIES = 4;
const RETRY_MS = 25;
const LONGEST_RETRY_MS = 1000;

/**
 * A block's id on the node's current fork. One read of reversible blocks takes a dozen of these, so each is tried
 * again by itself: on a node that often fails, all of them would hardly ever succeed in a row.
 */
export async function readBlockId(node: ChainNode, number: number, signal: AbortSignal): Promise<string> {
  for (let tries = 1; ; tries++) {
    try {
      return await readFromNextHeader(node, number, signal);
    } catch (error) {
      if (!(error instanceof NodeError) || tries === TRIES) throw error;
      const { kind, retryAfterMs = RETRY_MS * tries } = error.fault;
      if (kind === "down" || kind === "timeout" || retryAfterMs > LONGEST_RETRY_MS) throw error;
      await pause(retryAfterMs, signal);
    }
  }
}

async function readFromNextHeader(node: ChainNode, number: number, signal: AbortSignal): Promise<string> {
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
