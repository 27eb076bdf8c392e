import type { SingleBar } from "cli-progress";
import type { Logger } from "../runtime/log.ts";
import { formatTimeLeft, LOG_EVERY_MS, terminalBar } from "./progress.ts";

// The seal takes its blocks in long passes, so a rate needs a long memory.
const RATE_MEMORY_MS = 300_000;
const SAMPLE_EVERY_MS = 1000;

/** One of several pieces of work that run side by side, in blocks. */
export interface Stage {
  name: string;
  done: number;
  total: number;
}

/** One line for all stages: a bar on a terminal, else a log line at intervals for as long as they move. */
export class StagesDisplay implements Disposable {
  private samples: { at: number; stages: readonly Stage[] }[] = [];
  private bar: SingleBar | undefined;
  private logged = { at: Number.NEGATIVE_INFINITY, done: "" };

  constructor(private readonly log: Logger) {}

  show(stages: readonly Stage[], now = performance.now()): void {
    this.samples = this.samples.filter(({ at }) => now - at <= RATE_MEMORY_MS);
    if (now - (this.samples.at(-1)?.at ?? Number.NEGATIVE_INFINITY) >= SAMPLE_EVERY_MS)
      this.samples.push({ at: now, stages });
    const time_left = formatTimeLeft(this.secondsLeft(stages, now));
    const percents = stages.map(({ done, total }) => (done >= total ? 100 : Math.floor((100 * done) / total)));
    const line = stages.map(({ name }, index) => `${name} ${percents[index]}%`).join(", ");
    const done = stages.map((stage) => stage.done).join();
    if (process.stdout.isTTY) {
      if (!this.bar) {
        this.bar = terminalBar("{bar} {line} | {time_left} left");
        this.bar.start(100, 0, { line, time_left });
      }
      this.bar.update(Math.min(...percents), { line, time_left });
    } else if (now - this.logged.at >= LOG_EVERY_MS && done !== this.logged.done) {
      this.logged = { at: now, done };
      const blocks = Object.fromEntries(stages.map((stage) => [`${stage.name}_blocks`, stage.done]));
      this.log.info({ ...blocks, total_blocks: stages[0]?.total, time_left }, `loading: ${line}`);
    }
  }

  close(): void {
    this.bar?.stop();
    this.bar = undefined;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** The slowest stage's. One that has not moved yet is taken to be waiting for the others. */
  private secondsLeft(stages: readonly Stage[], now: number): number {
    const [then] = this.samples;
    const times = stages.flatMap(({ done, total }, index) => {
      const gained = done - (then?.stages[index]?.done ?? done);
      return then && gained > 0 && done < total ? [((total - done) / gained) * ((now - then.at) / 1000)] : [];
    });
    return times.length > 0 ? Math.max(...times) : Number.POSITIVE_INFINITY;
  }
}
