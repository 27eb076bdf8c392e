import type { BlockRange } from "../../events/event.ts";
import type { BatchOrder, BatchReport } from "../batch.ts";
import { NodeError } from "../rpc/fault.ts";
import { Concurrency } from "./concurrency.ts";
import type { ChainNode } from "./node.ts";

const MAX_CONCURRENCY = { local: 16, public: 4 };
const MAX_BYTES_IN_FLIGHT = 16 * 1024 * 1024;
const INSPECT_EVERY_MS = 30_000;
const INSPECT_BEHIND_MS = 1000;

export interface Demand {
  range: BlockRange;
  /** Take the batch from the range's top. */
  backwards: boolean;
  /** The lowest is served first. */
  rank: number;
  /** Nodes that could not supply these blocks. */
  refusedBy: ReadonlySet<ChainNode>;
}

/** The right to send one request. `settle` must follow, with no report if it was not answered. */
export interface Grant {
  node: ChainNode;
  order: BatchOrder;
  settle(report?: BatchReport): void;
}

interface Member {
  node: ChainNode;
  concurrency: Concurrency;
  inFlight: number;
  msPerBlock: number;
  /** 0 until the node has passed inspection, and again after it fails. */
  irreversible: number;
  inspectedAt: number;
  inspecting: boolean;
}

interface Waiter {
  demand: Demand;
  resolve(grant: Grant | undefined): void;
}

/** Shares requests among nodes. A node gets the next one as soon as it has room, so the fast get more. */
export class NodePool {
  private readonly members: Member[];
  private readonly waiters = new Set<Waiter>();
  private bytesPerBlock = 0;
  private bytesInFlight = 0;
  private timer: Timer | undefined;

  constructor(
    nodes: readonly ChainNode[],
    private readonly chainId: string,
    private readonly signal: AbortSignal,
  ) {
    this.members = nodes.map((node) => ({
      node,
      concurrency: new Concurrency(MAX_CONCURRENCY[node.endpoint.local ? "local" : "public"]),
      inFlight: 0,
      msPerBlock: 0,
      irreversible: 0,
      inspectedAt: 0,
      inspecting: false,
    }));
  }

  /** The highest block that a working node calls irreversible; 0 while there is none. */
  get irreversible(): number {
    return Math.max(...this.members.map((member) => member.irreversible));
  }

  /** Whether some node has yet to pass inspection. */
  get surveying(): boolean {
    return this.members.some((member) => member.irreversible === 0);
  }

  /** Asks the nodes that are due for their chain and head; sooner, those that are not known to have `wanted`. */
  survey(wanted: number): void {
    for (const member of this.members) {
      const interval =
        member.irreversible === 0 ? 0 : member.irreversible < wanted ? INSPECT_BEHIND_MS : INSPECT_EVERY_MS;
      const due = Date.now() - member.inspectedAt >= interval && !member.node.cooling;
      if (due && !member.inspecting) void this.inspect(member);
    }
  }

  /** Returns once some node is known to have the block, or all that may be asked have said how far they are. */
  async lookFor(block: number): Promise<void> {
    if (this.irreversible >= block) return;
    const found = Promise.withResolvers<void>();
    const asked = this.members
      .filter(({ node, inspecting }) => !node.cooling && !inspecting)
      .map(async (member) => {
        await this.inspect(member);
        if (member.irreversible >= block) found.resolve();
      });
    await Promise.race([found.promise, Promise.all(asked)]);
  }

  /** Waits for a node's turn. Undefined once every working node has refused these blocks, or lacks them. */
  acquire(demand: Demand, signal: AbortSignal): Promise<Grant | undefined> {
    return new Promise((resolve) => {
      const leave = (): void => waiter.resolve(undefined);
      const waiter: Waiter = {
        demand,
        resolve: (grant) => {
          this.waiters.delete(waiter);
          signal.removeEventListener("abort", leave);
          resolve(grant);
        },
      };
      if (signal.aborted) return leave();
      signal.addEventListener("abort", leave);
      this.waiters.add(waiter);
      this.dispatch();
    });
  }

  private dispatch(): void {
    clearTimeout(this.timer);
    if (this.signal.aborted || this.waiters.size === 0) return;
    this.survey(Math.max(...[...this.waiters].map(({ demand }) => demand.range.last)));
    for (const { demand, resolve } of [...this.waiters].sort((a, b) => a.demand.rank - b.demand.rank)) {
      const able = this.members.filter((member) => canSupply(member, demand));
      const [fastest] = able
        .filter(({ node, inFlight, concurrency }) => inFlight < concurrency.current && node.waitMs === 0)
        .sort((a, b) => a.msPerBlock - b.msPerBlock);
      if (fastest && this.bytesInFlight < MAX_BYTES_IN_FLIGHT) resolve(this.grant(fastest, demand));
      else if (able.length === 0 && this.irreversible > 0) resolve(undefined);
    }
    const waits = this.members.map(({ node }) => node.waitMs).filter((ms) => ms > 0);
    if (this.waiters.size > 0) this.timer = setTimeout(() => this.dispatch(), Math.min(100, ...waits));
  }

  private grant(member: Member, { range, backwards }: Demand): Grant {
    const { node } = member;
    const last = Math.min(range.last, member.irreversible);
    const first = backwards ? Math.max(range.first, last - node.batchSize.current + 1) : range.first;
    const order = node.order({ first, last });
    const bytes = this.bytesPerBlock * (order.range.last - first + 1);
    const sent = { level: member.concurrency.current, inFlight: ++member.inFlight };
    this.bytesInFlight += bytes;
    const settle = (report?: BatchReport): void => {
      member.inFlight--;
      this.bytesInFlight -= bytes;
      if (report) {
        member.concurrency.learn(report, sent);
        this.learn(member, report);
      }
      this.dispatch();
    };
    return { node, order, settle };
  }

  private learn(member: Member, report: BatchReport): void {
    // While every node lacks blocks, a pause helps nobody: the load has to find where their history starts.
    const allLack = this.members.every(
      (other) => other === member || other.irreversible === 0 || other.node.fault?.kind === "unavailable",
    );
    member.node.learn(report, report.fault?.kind === "unavailable" && allLack);
    const kind = report.fault?.kind;
    // What comes back after an outage may be another node.
    if (kind === "down" || kind === "filtering") member.irreversible = 0;
    member.msPerBlock += (report.elapsedMs / Math.max(1, report.delivered) - member.msPerBlock) / 4;
    if (!report.fault) this.bytesPerBlock = Math.ceil(report.bytes / report.delivered);
  }

  private async inspect(member: Member): Promise<void> {
    member.inspecting = true;
    try {
      member.irreversible = (await member.node.inspect(this.chainId, this.signal)).irreversible;
    } catch (error) {
      if (this.signal.aborted) return;
      if (!(error instanceof NodeError)) throw error;
      member.irreversible = 0;
      member.node.fail(error.fault);
    }
    member.inspecting = false;
    member.inspectedAt = Date.now();
    this.dispatch();
  }
}

function canSupply({ node, irreversible }: Member, { range, refusedBy }: Demand): boolean {
  return irreversible >= range.first && !refusedBy.has(node);
}
