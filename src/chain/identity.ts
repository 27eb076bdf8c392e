import { FatalError } from "../errors.ts";
import { NodeError } from "./fault.ts";
import type { ChainNode } from "./node.ts";
import { readChainId } from "./status.ts";

/**
 * The chain to index: the database's own, else the one that most nodes are on. Undefined while no node settles it.
 * Fails when every node is on another chain than the database.
 */
export async function identifyChain(
  nodes: readonly ChainNode[],
  stored: string | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const reported: string[] = [];
  for (const node of nodes) {
    try {
      if (node.waitMs < 1000) reported.push(await node.ask(readChainId, signal));
    } catch (error) {
      if (!(error instanceof NodeError)) throw error;
      node.fail(error.fault);
    }
    const latest = reported.at(-1);
    if (latest !== undefined && latest === stored) return stored;
    if (!stored && reported.filter((id) => id === latest).length > nodes.length / 2) return latest;
  }
  if (stored === undefined) {
    const votes = (chainId: string): number => reported.filter((id) => id === chainId).length;
    return reported.toSorted((a, b) => votes(b) - votes(a))[0];
  }
  if (reported.length < nodes.length) return undefined;
  throw new FatalError(
    `the database holds chain ${stored}, but node ${nodes[0]?.endpoint.name} is on another chain, ${reported[0]}: ` +
      "use a node of the database's chain, or a new database",
  );
}
