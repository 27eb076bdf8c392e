import { SingleBar } from "cli-progress";
import { countBlocks, formatRange } from "../events/ranges.ts";
import { formatDuration } from "../events/time.ts";
import type { BackfillProgress } from "../ingest/backfill/backfill.ts";
import type { ChainNode } from "../node/pool/node.ts";
import type { Logger } from "../runtime/log.ts";

export const LOG_EVERY_MS = 10_000;
const RATE_SAMPLES = 30;

/** Work that stores no events leaves them out. */
type Progress = Pick<BackfillProgress, "range" | "missing" | "blocks"> & { events?: number };

interface Sample {
  at: number;
  blocks: number;
  events: number;
  left: number;
}

/** A bar on a terminal, else a log line at intervals. */
export class ProgressDisplay {
  private readonly samples: Sample[] = [];
  private bar: SingleBar | undefined;
  private loggedAt = performance.now();

  constructor(
    private readonly log: Logger,
    private readonly work: string,
  ) {}

  show({ range, missing, blocks, events }: Progress): void {
    const now: Sample = { at: performance.now(), blocks, events: events ?? 0, left: countBlocks(missing) };
    const total = countBlocks([range]);
    if (this.samples.length === 0) this.start(formatRange(range), total, now.left, events !== undefined);
    if (this.samples.push(now) > RATE_SAMPLES) this.samples.shift();
    const then = this.samples[0] as Sample;
    const perSecond = (change: number): number => (change * 1000) / (now.at - then.at) || 0;
    // Time left goes by what all loaders store, and the rates by this one's.
    const secondsLeft = now.left === 0 ? 0 : now.left / perSecond(then.left - now.left);
    const figures = {
      blocks_per_second: Math.round(perSecond(blocks - then.blocks)),
      events_per_second: events === undefined ? undefined : Math.round(perSecond(events - then.events)),
      time_left: formatTimeLeft(secondsLeft),
    };
    if (this.bar) {
      this.bar.setTotal(total);
      this.bar.update(total - now.left, figures);
    } else if (now.at - this.loggedAt >= LOG_EVERY_MS) {
      this.loggedAt = now.at;
      this.log.info({ stored_blocks: total - now.left, missing_blocks: now.left, ...figures }, `${this.work} running`);
    }
  }

  close(): void {
    this.bar?.stop();
  }

  private start(range: string, total: number, left: number, withEvents: boolean): void {
    this.log.info({ range, missing_blocks: left }, `${this.work} started`);
    if (!process.stdout.isTTY || left === 0) return;
    const events = withEvents ? " | {events_per_second} events/s" : "";
    const format = `{bar} {percentage}% | {blocks_per_second} blocks/s${events} | {time_left} left`;
    this.bar = terminalBar(format);
    this.bar.start(total, total - left, { blocks_per_second: 0, events_per_second: 0, time_left: "unknown" });
  }
}

export function terminalBar(format: string): SingleBar {
  // With wrapping off, the library would leave the terminal so after a kill.
  return new SingleBar({ format, barsize: 20, stream: process.stdout, linewrap: true, forceRedraw: true });
}

export function formatTimeLeft(seconds: number): string {
  return Number.isFinite(seconds) && seconds >= 0 ? formatDuration(seconds) : "unknown";
}

export function logNodeSummaries(log: Logger, nodes: readonly ChainNode[]): void {
  for (const { endpoint, totals, batchSize } of nodes) {
    const { faults, ...counts } = totals;
    const summary = {
      node: endpoint.name,
      ...counts,
      batch_size: batchSize.current,
      faults: Object.fromEntries(faults),
    };
    log.info(summary, "node summary");
  }
}
