import type { BlockRange, ReversibleBlock } from "../../events/event.ts";
import { contains, countBlocks, formatRanges, gapsIn } from "../../events/ranges.ts";
import { type BatchResult, readBatch, uncheckedSource } from "../../node/batch.ts";
import { GrowingDeadline } from "../../node/pool/deadline.ts";
import { Failover } from "../../node/pool/failover.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import { NodeError } from "../../node/rpc/fault.ts";
import type { ChainHead } from "../../node/rpc/status.ts";
import type { Logger } from "../../runtime/log.ts";
import { OutageLog } from "../../runtime/outage.ts";
import { pause } from "../../runtime/waiting.ts";
import type { Queryable } from "../../store/connection.ts";
import { markIrreversible, readCoverage, stepOver } from "../../store/coverage.ts";
import { BlockWriter, WriteRefused } from "../../store/write/writer.ts";
import { type Ingestion, prepareStore } from "../prepare.ts";
import { NodeTrust } from "../trust.ts";
import { checkFork, readReversible } from "./forks.ts";
import { TailProgress } from "./progress.ts";

const HEAD_REFRESH_MS = 10_000;
const PROGRESS_LOG_MS = 10_000;
const STALE_NODE_MS = 12_000;
/** With more blocks missing than this, the tail leaves all but the recent ones to the loader. */
export const FAR_BEHIND_BLOCKS = 10_000;
const RECENT_BLOCKS = 1200;

export interface TailOptions {
  startBlock: number;
  trailBlocks: number;
  targetIrreversible: boolean;
  maxForkDepth: number;
  pollIntervalMs: number;
  maxStallMs: number;
  /** Called when the database is migrated and bound to its chain, which for a stored one needs no node. */
  onPrepared?: (chainId: string) => void;
  /** Called the first time that there is nothing left to index. */
  onCaughtUp?: () => void;
  /** Called at each step with the blocks that the tail has passed, and that something else must load. */
  onGaps?: (gaps: BlockRange[]) => void;
}

/** Follows the chain. Each step starts from what the database says, so any stop, or a second tail, is harmless. */
export class Tail {
  readonly progress = new TailProgress();
  private readonly failover: Failover;
  private readonly deadline = new GrowingDeadline();
  private readonly stall: OutageLog;
  private readonly trust: NodeTrust;
  private seen: (ChainHead & { node: ChainNode; at: number }) | undefined;
  private loggedAt = Date.now();
  private caughtUpOnce = false;
  private reloadedLast = false;

  constructor(
    private readonly ingestion: Ingestion,
    private readonly options: TailOptions,
    private readonly log: Logger,
  ) {
    this.failover = new Failover(ingestion.nodes);
    this.trust = new NodeTrust(ingestion);
    this.stall = new OutageLog(log, "the chain is moving again");
  }

  /** What keeps the tail from working, if anything is known to. */
  get problem(): string | undefined {
    const { fault, endpoint } = this.failover.current;
    return this.ingestion.retry.problem ?? (fault && `node ${endpoint.name} ${fault.message}`);
  }

  /** Runs until the signal aborts, and finishes the write in hand first. */
  async run(): Promise<void> {
    const { session, signal } = this.ingestion;
    try {
      const chainId = await prepareStore(this.ingestion, undefined, this.options.onPrepared);
      this.options.onPrepared?.(chainId);
      await this.trust.start();
      await this.reportSkipped();
      const writer = new BlockWriter(session, chainId);
      while (!signal.aborted) {
        this.failover.survey(chainId, signal);
        const node = await this.failover.next(signal);
        try {
          await this.step(node, writer, chainId);
        } catch (error) {
          if (error instanceof WriteRefused) await this.settle(node, error);
          else if (error instanceof NodeError) node.fail(error.fault);
          else throw error;
        }
        await this.trust.record(node);
      }
    } catch (error) {
      if (error !== signal.reason) throw error;
    }
  }

  private async reportSkipped(): Promise<void> {
    const { runs, doubted } = await this.query(readCoverage);
    const skipped = gapsIn({ first: 1, last: this.options.startBlock - 1 }, [...runs, ...doubted]);
    if (skipped.length === 0) return;
    this.log.warn(
      `INDEXER_START_BLOCK skips blocks ${formatRanges(skipped)}: ` +
        "history is incomplete until `bun run backfill` has loaded them",
    );
  }

  private async settle(node: ChainNode, { refusal, message }: WriteRefused): Promise<void> {
    await this.trust.settle(refusal);
    if (refusal.reason === "times") node.fail({ kind: "bad-reply", message: `sent what cannot be stored: ${message}` });
  }

  private async step(node: ChainNode, writer: BlockWriter, chainId: string): Promise<void> {
    const { checkpoint, runs, reversible, doubted, distrusted } = await this.query(readCoverage);
    this.trust.learn(distrusted);
    this.progress.reach(checkpoint);
    this.reportGaps(checkpoint, runs, doubted);
    const isStored = (block: number): boolean => runs.some((run) => contains(run, block));
    let next = Math.max(checkpoint + 1, this.options.startBlock);
    if (isStored(next)) return this.query((sql) => stepOver(sql, next));

    const chain = await this.headOf(node, chainId, next);
    const target = this.targetOf(chain);
    this.progress.aim(target, chain.head, next > target);
    if (reversible.length > 0 && (await this.reconcile(node, chain, reversible, writer))) return;

    const settled = Math.min(target, chain.irreversible);
    // Reversible blocks are never left behind: only the tail can tell whether a fork has replaced them.
    if (reversible.length === 0 && countBlocks(gapsIn({ first: next, last: settled }, runs)) > FAR_BEHIND_BLOCKS) {
      next = settled - RECENT_BLOCKS + 1;
      if (isStored(next)) return this.query((sql) => stepOver(sql, next));
    }
    const [gap] = gapsIn({ first: next, last: target }, runs);
    // In turns, so that neither a long reload nor one that no node can supply holds up new blocks.
    const [again] = doubted.filter(({ first }) => first <= chain.irreversible);
    this.reloadedLast = again !== undefined && !(gap && this.reloadedLast);
    if (again && this.reloadedLast)
      return this.reload(node, { first: again.first, last: Math.min(again.last, chain.irreversible) }, writer);
    if (!gap) return this.idle(node);
    const final = next <= chain.irreversible;
    const range = final ? { first: next, last: Math.min(gap.last, chain.irreversible) } : gap;
    await this.index(node, range, final, checkpoint, writer);
  }

  private reportGaps(checkpoint: number, runs: readonly BlockRange[], doubted: readonly BlockRange[]): void {
    const passed = { first: Math.max(1, this.options.startBlock), last: checkpoint };
    // The tail reloads a few doubted blocks itself.
    const own = countBlocks(doubted) > FAR_BEHIND_BLOCKS ? [] : doubted;
    this.options.onGaps?.(gapsIn(passed, [...runs, ...own]));
  }

  private async headOf(node: ChainNode, chainId: string, next: number): Promise<ChainHead> {
    const { seen } = this;
    const fresh = seen?.node === node && !node.fault && Date.now() - seen.at < HEAD_REFRESH_MS;
    if (fresh && next <= Math.min(this.targetOf(seen), seen.irreversible)) return seen;
    this.seen = { ...(await node.inspect(chainId, this.ingestion.signal)), node, at: Date.now() };
    return this.seen;
  }

  private targetOf({ head, irreversible }: ChainHead): number {
    const { targetIrreversible, trailBlocks } = this.options;
    // Never the head block itself: the node files pending transactions under it.
    return targetIrreversible ? irreversible - trailBlocks : head - Math.max(trailBlocks, 1);
  }

  /** Returns true if it found a fork. */
  private async reconcile(
    node: ChainNode,
    chain: ChainHead,
    reversible: readonly ReversibleBlock[],
    writer: BlockWriter,
  ): Promise<boolean> {
    const { retry, signal } = this.ingestion;
    const { witness, orphan } = await checkFork(node, chain.head, reversible, this.options.maxForkDepth, signal);
    if (witness) await this.query((sql) => markIrreversible(sql, chain.irreversible, witness));
    if (!orphan) return false;
    const tip = (reversible.at(-1) as ReversibleBlock).number;
    this.log.warn(`a fork replaced blocks ${orphan.number} to ${tip}; indexing them again`);
    await retry.run(() => writer.rewind(orphan, tip));
    this.progress.forks++;
    return true;
  }

  private async index(
    node: ChainNode,
    range: BlockRange,
    final: boolean,
    checkpoint: number,
    writer: BlockWriter,
  ): Promise<void> {
    const result = await this.read(node, range, final);
    if (!result) return;
    const written = await this.ingestion.retry.run(() => writer.append(result.blocks, checkpoint, result.source));
    if (written.blocks > 0) this.progress.reach(range.first + result.blocks.length - 1);
    this.progress.blocks += written.blocks;
    this.progress.events += written.events;
    this.stall.recover();
    if (Date.now() - this.loggedAt >= (this.caughtUpOnce ? 6 : 1) * PROGRESS_LOG_MS) {
      this.logProgress("indexing", range.first + result.blocks.length - 1);
    }
  }

  private async reload(node: ChainNode, range: BlockRange, writer: BlockWriter): Promise<void> {
    const result = await this.read(node, range, true);
    if (result) await this.ingestion.retry.run(() => writer.write(result.blocks, result.source));
  }

  /** Undefined if the node supplied no block. */
  private async read(
    node: ChainNode,
    range: BlockRange,
    final: boolean,
  ): Promise<(BatchResult & { source?: string }) | undefined> {
    const { signal } = this.ingestion;
    const order = this.deadline.extend(node.order(range));
    const result = await (final ? readBatch(order, signal) : readReversible(node, order, signal));
    if (!result) return undefined;
    node.learn(result.report);
    this.deadline.learn(order, result.report);
    return result.blocks.length > 0 ? { ...result, source: uncheckedSource(order, result.report) } : undefined;
  }

  private async idle(node: ChainNode): Promise<void> {
    const { pollIntervalMs, maxStallMs } = this.options;
    const { stalledMs, targetBlock, indexedBlock } = this.progress;
    node.recover();
    if (!this.caughtUpOnce) {
      this.caughtUpOnce = true;
      this.logProgress("caught up with the chain", indexedBlock);
      this.options.onCaughtUp?.();
    }
    if (stalledMs > maxStallMs) {
      this.stall.fail("stalled", `node ${node.endpoint.name} has stalled: it offers no block after ${targetBlock}`);
    }
    if (stalledMs > Math.min(STALE_NODE_MS, maxStallMs / 2)) this.failover.moveOn();
    await pause(pollIntervalMs, this.ingestion.signal);
  }

  private logProgress(message: string, block: number): void {
    this.loggedAt = Date.now();
    this.log.info({ block, target: this.progress.targetBlock, events: this.progress.events }, message);
  }

  private query<T>(work: (sql: Queryable) => Promise<T>): Promise<T> {
    return this.ingestion.retry.run(() => this.ingestion.session.run(work));
  }
}
