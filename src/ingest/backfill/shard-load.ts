import type { BlockRange } from "../../events/event.ts";
import { gapsIn, mergeRanges } from "../../events/ranges.ts";
import type { BatchOrder, BatchReport } from "../../node/batch.ts";
import { extendDeadline } from "../../node/pool/deadline.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import type { Demand, Grant, NodePool } from "../../node/pool/pool.ts";
import { Wakeup } from "../../runtime/waiting.ts";
import { HeldRuns } from "./held-runs.ts";
import type { Shard } from "./plan.ts";
import type { Lane } from "./threads.ts";

const TICK_MS = 500;
const STRIKES = 3;

export interface LoadContext {
  pool: NodePool;
  onReport(node: ChainNode, order: BatchOrder, report: BatchReport): void;
  store(range: BlockRange): Promise<void>;
}

interface Piece extends Demand {
  timeouts: number;
  /** Errors in a row for these very blocks. */
  strikes: number;
}

/** Loads one shard: many requests in flight, and a write of earlier replies beside them. */
export class ShardLoad {
  private readonly wanted: Piece[];
  private readonly unsupplied: BlockRange[] = [];
  private readonly held = new HeldRuns();
  private readonly changed = new Wakeup();
  private readonly failed = new AbortController();
  private readonly signal: AbortSignal;
  /** Pieces that are with the pool or a node. */
  private pending = 0;

  constructor(
    { first, last, backwards, rank }: Shard & { rank: number },
    private readonly lane: Lane,
    private readonly context: LoadContext,
    signal: AbortSignal,
  ) {
    this.wanted = [{ range: { first, last }, backwards, rank, refusedBy: new Set(), timeouts: 0, strikes: 0 }];
    this.signal = AbortSignal.any([signal, this.failed.signal]);
  }

  /** Returns the blocks that no node had. On an abort it stores what it holds, and returns. */
  async run(): Promise<BlockRange[]> {
    const cancel = (): void => void this.guard(this.lane.cancel());
    this.signal.addEventListener("abort", cancel);
    await Promise.all([this.guard(this.fetchAll()), this.guard(this.storeAll())]);
    this.signal.removeEventListener("abort", cancel);
    this.failed.signal.throwIfAborted();
    return mergeRanges(this.unsupplied);
  }

  private get fetched(): boolean {
    return this.pending === 0 && (this.wanted.length === 0 || this.signal.aborted);
  }

  private async fetchAll(): Promise<void> {
    while (!this.fetched) {
      const piece = this.held.full || this.signal.aborted ? undefined : this.wanted.shift();
      if (!piece) {
        await this.changed.wait(TICK_MS);
        continue;
      }
      this.pending++;
      const grant = await this.context.pool.acquire(piece, this.signal);
      if (grant) this.wanted.push(...gapsIn(piece.range, [grant.order.range]).map((range) => ({ ...piece, range })));
      else this.unsupplied.push(piece.range);
      void this.guard(grant ? this.fetch(piece, grant) : Promise.resolve()).then(() => {
        this.pending--;
        this.changed.wake();
      });
    }
  }

  private async fetch(piece: Piece, grant: Grant): Promise<void> {
    const order = extendDeadline(grant.order, piece.timeouts);
    const fetched = this.signal.aborted ? undefined : await this.lane.fetch(order);
    grant.settle(fetched?.report);
    if (!fetched) return;
    const { report, heldBytes } = fetched;
    this.context.onReport(grant.node, order, report);
    const { first, last } = order.range;
    if (report.delivered > 0) this.held.add({ first, last: first + report.delivered - 1 }, heldBytes);
    const rest = { first: first + report.delivered, last };
    if (rest.first <= last) this.wanted.unshift(...toRetry({ ...piece, range: rest }, report, grant.node));
  }

  private async storeAll(): Promise<void> {
    while (!(this.fetched && this.held.empty)) {
      const range = this.held.takeDue(this.fetched);
      if (range) {
        this.changed.wake();
        await this.context.store(range);
      } else {
        await this.changed.wait(TICK_MS);
      }
    }
  }

  private async guard(work: Promise<void>): Promise<void> {
    await work.catch((error) => this.failed.abort(error));
  }
}

/** Blocks that this node cannot give go to the others. After any other fault, any node may be asked again. */
function toRetry(piece: Piece, { fault, lacksThrough }: BatchReport, node: ChainNode): Piece[] {
  if (lacksThrough === undefined) return [{ ...piece, timeouts: piece.timeouts + (fault?.kind === "timeout" ? 1 : 0) }];
  const strikes = piece.strikes + 1;
  const refused = fault?.kind === "unavailable" || strikes >= STRIKES;
  const lacking = { first: piece.range.first, last: lacksThrough };
  return [
    { ...piece, range: lacking, strikes, refusedBy: refused ? new Set([...piece.refusedBy, node]) : piece.refusedBy },
    ...gapsIn(piece.range, [lacking]).map((range) => ({ ...piece, range })),
  ];
}
