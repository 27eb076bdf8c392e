import { FatalError } from "../../runtime/errors.ts";
import { pause } from "../../runtime/waiting.ts";
import { NodeError } from "../rpc/fault.ts";
import { readChainId } from "../rpc/status.ts";
import type { ChainNode } from "./node.ts";

// How long a new database waits for silent nodes, so that one of another chain does not win by answering first.
const WAIT_FOR_VOTES_MS = 3000;
const POLL_MS = 200;

/** Asks the nodes which chain they are on. */
export class ChainPoll {
  private readonly votes = new Map<ChainNode, string>();
  private readonly asking = new Map<ChainNode, Promise<void>>();
  private firstVoteAt = Number.POSITIVE_INFINITY;

  constructor(
    private readonly nodes: readonly ChainNode[],
    private readonly signal: AbortSignal,
  ) {}

  /**
   * The chain to index: the database's own, else the one that most nodes are on. Undefined while that is not settled.
   * Fails when every node is on another chain than the database.
   */
  async identify(stored: string | undefined): Promise<string | undefined> {
    const { nodes, votes } = this;
    const count = (chainId: string): number => [...votes.values()].filter((vote) => vote === chainId).length;
    // All at once, and a silent one is not waited for.
    for (const node of nodes)
      if (!votes.has(node) && !this.asking.has(node) && node.waitMs === 0) this.asking.set(node, this.ask(node));
    await Promise.race([...this.asking.values(), pause(POLL_MS, this.signal)]);
    const [leader] = nodes.flatMap((node) => votes.get(node) ?? []).sort((a, b) => count(b) - count(a));
    if (stored ? count(stored) > 0 : leader && count(leader) > nodes.length / 2) return stored ?? leader;
    if (votes.size < nodes.length)
      return !stored && Date.now() - this.firstVoteAt > WAIT_FOR_VOTES_MS ? leader : undefined;
    if (!stored) return leader;
    throw new FatalError(
      `the database holds chain ${stored}, but node ${nodes[0]?.endpoint.name} is on another chain, ${leader}: ` +
        "use a node of the database's chain, or a new database",
    );
  }

  private async ask(node: ChainNode): Promise<void> {
    try {
      this.votes.set(node, await node.ask(readChainId, this.signal));
      this.firstVoteAt = Math.min(this.firstVoteAt, Date.now());
    } catch (error) {
      if (error instanceof NodeError) node.fail(error.fault);
      else if (!this.signal.aborted) throw error;
    }
    this.asking.delete(node);
  }
}
