import { ChainNode, type NodeOptions } from "../../node/pool/node.ts";
import { createLogger } from "../../runtime/log.ts";

/** Plain data, so that a Worker can be given it. */
export interface LedgerNodes extends Omit<NodeOptions, "log"> {
  urls: readonly string[];
}

/** They log nothing: the tail reports a node's faults, and the ledger says in one line what it lacks. */
export function openNodes({ urls, ...options }: LedgerNodes): ChainNode[] {
  const log = createLogger("silent", process.stderr);
  return urls.map((url) => new ChainNode(url, { ...options, log }));
}
