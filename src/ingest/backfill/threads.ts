import { availableParallelism } from "node:os";
import { type Remote, wrap } from "comlink";
import type { BatchOrder } from "../../chain/batch.ts";
import { FatalError } from "../../errors.ts";
import type { BlockRange } from "../../events/event.ts";
import { DescribedError } from "../../store/connection.ts";
import type { Written } from "../../store/writer.ts";
import { unlessAborted } from "../../waiting.ts";
import type { Fetched, LaneSetup, Stored, Thread } from "./worker.ts";

/** One shard's worth of room in a thread: its own connection, and the blocks that wait for it. */
export interface Lane {
  fetch(order: BatchOrder): Promise<Fetched | undefined>;
  store(range: BlockRange): Promise<Written>;
  cancel(): Promise<void>;
}

/** The Workers of a backfill. Lanes share them, since more threads than cores only cost memory. */
export class Threads {
  private readonly workers: Worker[];
  private readonly remotes: Remote<Thread>[];
  private readonly crashed = new AbortController();

  constructor(
    private readonly laneCount: number,
    options: WorkerOptions = {},
  ) {
    this.workers = Array.from({ length: Math.min(laneCount, availableParallelism()) }, () => {
      const worker = new Worker(new URL("worker.ts", import.meta.url), options);
      worker.addEventListener("error", ({ message }) => this.crashed.abort(new Error(`a worker failed: ${message}`)));
      return worker;
    });
    this.remotes = this.workers.map((worker) => wrap<Thread>(worker));
  }

  openLanes(setup: LaneSetup): Promise<Lane[]> {
    return Promise.all(Array.from({ length: this.laneCount }, (_, id) => this.openLane(id, setup)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.remotes.map((remote) => this.answer(remote.close())));
    for (const worker of this.workers) worker.terminate();
  }

  private async openLane(id: number, setup: LaneSetup): Promise<Lane> {
    const remote = this.remotes[id % this.remotes.length] as Remote<Thread>;
    await this.answer(remote.open(id, setup));
    return {
      fetch: (order) => this.answer(remote.fetch(id, order)),
      cancel: () => this.answer(remote.cancel(id)),
      store: async (range) => {
        const stored = await this.answer<Stored>(remote.store(id, range));
        if ("written" in stored) return stored.written;
        throw "fatal" in stored ? new FatalError(stored.fatal) : new DescribedError(stored.problem, stored.code);
      },
    };
  }

  private answer<T>(call: Promise<T>): Promise<T> {
    return unlessAborted(call, this.crashed.signal);
  }
}
