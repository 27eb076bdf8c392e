import { createLogger } from "../../runtime/log.ts";
import { NodeError } from "../rpc/fault.ts";
import type { RpcClient } from "../rpc/rpc.ts";
import { ChainNode, type NodeOptions } from "./node.ts";

const TRIES_PER_NODE = 4;

/** Plain data, so that a Worker can be given it. */
export interface NodeList extends Omit<NodeOptions, "log"> {
  urls: readonly string[];
}

/** They log nothing: the tail reports a node's faults, and the caller says in one line what it lacks. */
export function quietNodes({ urls, ...options }: NodeList): ChainNode[] {
  const log = createLogger("silent", process.stderr);
  return urls.map((url) => new ChainNode(url, { ...options, log }));
}

/** For small requests that any node of the chain can answer. It stays with the one that last worked. */
export class AnyNode {
  private working: ChainNode | undefined;

  constructor(
    private readonly nodes: readonly ChainNode[],
    private readonly chainId: string,
    readonly signal: AbortSignal,
  ) {}

  /** Whether the node that answers is the operator's own, which may be asked without pause. */
  get isLocal(): boolean {
    return this.working?.endpoint.local === true;
  }

  ask<T>(request: (rpc: RpcClient) => Promise<T>): Promise<T> {
    return this.use((node) => node.ask(request, this.signal));
  }

  /** Outlasts a passing fault or a rate limit, and otherwise throws the last NodeError. */
  async use<T>(work: (node: ChainNode) => Promise<T>): Promise<T> {
    let failure = new NodeError("unsupported", "BLURT_RPC_URL is not set");
    const left = new Set([...(this.working ? [this.working] : []), ...this.nodes]);
    for (let tries = 0; tries < TRIES_PER_NODE; tries++) {
      for (const node of left) {
        try {
          if (node !== this.working) await node.inspect(this.chainId, this.signal);
          this.working = node;
          const answer = await work(node);
          node.recover();
          return answer;
        } catch (error) {
          if (!(error instanceof NodeError)) throw error;
          const { kind } = error.fault;
          if (kind === "unsupported" || kind === "other-chain") left.delete(node);
          else node.fail(error.fault);
          if (kind !== "throttled") this.working = undefined;
          failure = new NodeError(kind, `node ${node.endpoint.name} ${error.message}`);
        }
      }
    }
    throw failure;
  }
}
