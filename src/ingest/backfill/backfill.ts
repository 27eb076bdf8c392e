import type { BlockRange } from "../../events/event.ts";
import { formatRanges } from "../../events/ranges.ts";
import { NodePool } from "../../node/pool/pool.ts";
import { FatalError } from "../../runtime/errors.ts";
import { pause } from "../../runtime/waiting.ts";
import { readCoverage } from "../../store/coverage.ts";
import { WriteRefused } from "../../store/write/writer.ts";
import { type Ingestion, prepareStore } from "../prepare.ts";
import { NodeTrust } from "../trust.ts";
import { type LoadContext, ShardLoad } from "./shard-load.ts";
import { Shards } from "./shards.ts";
import { StallTimer } from "./stall-timer.ts";
import { type Lane, Threads } from "./threads.ts";

const HEARTBEAT_MS = 1000;
const SLOW_NODE_GRACE_MS = 2000;
const HEAD_SLACK_BLOCKS = 20;
// Each refusal is settled by reading again with more care, so only times that no reading mends get this far.
const MAX_REFUSALS_FOR_TIMES = 50;

export interface BackfillOptions {
  startBlock: number;
  /** 0 is the last irreversible block. */
  endBlock: number;
  shardSize: number;
  lanes: number;
  giveUpMs: number;
  /** Otherwise the blocks just below the served window come first. */
  oldestFirst?: boolean;
  workerOptions?: WorkerOptions;
  /** Called about once a second, from when the range is known. */
  onProgress?(progress: BackfillProgress): void;
}

export interface BackfillProgress {
  range: BlockRange;
  /** Not stored yet, by any loader. */
  missing: readonly BlockRange[];
  /** Stored by this process. */
  blocks: number;
  events: number;
}

/** Loads a range of history. It returns only when all of the range is stored, by this process or another. */
export class Backfill {
  readonly stored = { blocks: 0, events: 0 };
  private readonly ended = new AbortController();
  private readonly signal: AbortSignal;
  private readonly stall: StallTimer;
  private readonly trust: NodeTrust;
  /** Settles once each node that has been caught so far is on record. */
  private recording: Promise<void> = Promise.resolve();
  private refusalsForTimes = 0;
  private storing = 0;

  constructor(
    private readonly ingestion: Ingestion,
    private readonly options: BackfillOptions,
  ) {
    this.signal = AbortSignal.any([ingestion.signal, this.ended.signal]);
    this.trust = new NodeTrust(ingestion);
    this.stall = new StallTimer(options.giveUpMs);
  }

  async run(): Promise<void> {
    const { ingestion, options } = this;
    await using threads = new Threads(options.lanes, options.workerOptions);
    try {
      const chainId = await prepareStore(ingestion, (waitedMs) => waitedMs > options.giveUpMs && this.noNodeAnswers());
      this.stall.reset();
      const pool = new NodePool(ingestion.nodes, chainId, this.signal);
      const shards = new Shards(ingestion, await this.rangeToLoad(pool), options.shardSize, options.oldestFirst);
      const lanes = await threads.openLanes({
        address: ingestion.address,
        timeoutMs: ingestion.session.timeoutMs,
        chainId,
      });
      await this.trust.start();
      do {
        await this.runRound(lanes, shards, pool);
      } while (
        (shards.missing.length > 0 && !this.stall.due && !this.signal.aborted) ||
        this.extendRange(shards, pool)
      );
      if (shards.missing.length > 0) throw this.unfinished(shards.missing, pool.irreversible);
    } finally {
      this.ended.abort();
    }
  }

  private async runRound(lanes: Lane[], shards: Shards, pool: NodePool): Promise<void> {
    const over = new AbortController();
    const signal = AbortSignal.any([this.signal, over.signal]);
    await shards.refresh();
    const parts = [this.supervise(shards, pool, signal), ...lanes.map((lane) => this.work(lane, shards, pool, signal))];
    for (const outcome of await Promise.allSettled(parts.map((part) => part.finally(() => over.abort())))) {
      if (outcome.status === "rejected" && outcome.reason !== this.ingestion.signal.reason) throw outcome.reason;
    }
    await this.recording;
    await shards.refresh();
    this.report(shards);
  }

  /** The end was set by the nodes that answered at the start, which may have been lagging. */
  private extendRange(shards: Shards, { irreversible }: NodePool): boolean {
    if (this.options.endBlock > 0 || shards.missing.length > 0 || irreversible <= shards.range.last + HEAD_SLACK_BLOCKS)
      return false;
    shards.range = { first: shards.range.first, last: irreversible };
    return true;
  }

  private async rangeToLoad(pool: NodePool): Promise<BlockRange> {
    const { startBlock: first, endBlock } = this.options;
    if (endBlock > 0) return { first, last: endBlock };
    // The first node to answer may be a lagging one.
    const graceEnds = Date.now() + SLOW_NODE_GRACE_MS;
    while (pool.irreversible === 0 || (pool.surveying && Date.now() < graceEnds)) {
      if (this.stall.due) this.noNodeAnswers();
      pool.survey(0);
      await pause(5);
      this.signal.throwIfAborted();
    }
    const { runs, reversible } = await this.ingestion.retry.run(() => this.ingestion.session.run(readCoverage));
    const last = Math.max(pool.irreversible, Math.min(runs.at(-1)?.last ?? 0, (reversible[0]?.number ?? 2 ** 31) - 1));
    if (first <= last) return { first, last };
    throw new FatalError(`BACKFILL_START_BLOCK is ${first}, past the last irreversible block, ${pool.irreversible}`);
  }

  private async supervise(shards: Shards, pool: NodePool, signal: AbortSignal): Promise<void> {
    let lookedAt = Date.now();
    while (!signal.aborted) {
      await shards.refresh();
      this.report(shards);
      const [gap] = shards.missing;
      if (!gap) return;
      pool.survey(shards.range.last);
      const waitsForOthers = !shards.busy && gap.first <= pool.irreversible;
      // The database was away, or this process was paused.
      const heldUp = Date.now() - lookedAt > 2 * HEARTBEAT_MS;
      lookedAt = Date.now();
      if (waitsForOthers || heldUp || this.storing > 0) this.stall.reset();
      if (this.stall.due) return;
      await pause(HEARTBEAT_MS, signal);
    }
  }

  private async work(lane: Lane, shards: Shards, pool: NodePool, signal: AbortSignal): Promise<void> {
    const context: LoadContext = {
      pool,
      onReport: (node, order, report) => {
        this.stall.learn(report, order);
        if (!node.distrusted) return;
        this.recording = this.recording.then(() => this.trust.record(node));
        this.recording.catch(() => {});
      },
      store: (range) => this.store(lane, range),
    };
    while (!signal.aborted && shards.missing.length > 0) {
      pool.survey(0);
      const shard = pool.irreversible > 0 ? await shards.take(pool.irreversible, this.stored) : undefined;
      if (!shard) {
        if (shards.missing.length > 0) await pause(pool.irreversible === 0 ? 10 : HEARTBEAT_MS / 4, signal);
        continue;
      }
      // A shard for each thread is served ahead of the others. Six at once would all fetch, and then all store.
      const rank = lane.turn();
      let unsupplied: BlockRange[] = [];
      try {
        unsupplied = await new ShardLoad(
          { ...shard, rank },
          lane,
          context,
          AbortSignal.any([signal, shard.lost.signal]),
        ).run();
      } finally {
        await shards.release(shard, unsupplied);
      }
    }
  }

  private async store(lane: Lane, range: BlockRange): Promise<void> {
    this.storing++;
    try {
      const written = await this.ingestion.retry.run(() => lane.store(range));
      if ("reason" in written) {
        if (written.reason === "times" && ++this.refusalsForTimes > MAX_REFUSALS_FOR_TIMES)
          throw new WriteRefused(written, range);
        return await this.trust.settle(written);
      }
      this.stored.blocks += written.blocks;
      this.stored.events += written.events;
    } finally {
      this.storing--;
    }
  }

  private report({ range, missing }: Shards): void {
    this.options.onProgress?.({ range, missing, ...this.stored });
  }

  private noNodeAnswers(): never {
    const { startBlock, endBlock } = this.options;
    throw new FatalError(`no node can supply blocks ${startBlock}-${endBlock || "the end"}${this.nodeFaults()}`);
  }

  private unfinished(missing: readonly BlockRange[], irreversible: number): FatalError {
    const blocks = `blocks ${formatRanges(missing)}`;
    if (this.ingestion.signal.aborted) return new FatalError(`stopped with ${blocks} missing; run it again to go on`);
    const tooNew = irreversible > 0 && irreversible < (missing.at(-1)?.last ?? 0);
    const cause = tooNew ? `; the last irreversible block is ${irreversible}` : "";
    return new FatalError(`no node can supply ${blocks}, which are still missing${cause}${this.nodeFaults()}`);
  }

  private nodeFaults(): string {
    const { nodes } = this.ingestion;
    return nodes
      .map(({ lastFault: fault, endpoint }) => (fault ? `; node ${endpoint.name} ${fault.message}` : ""))
      .join("");
  }
}
