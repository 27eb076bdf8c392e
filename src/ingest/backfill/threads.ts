import { availableParallelism } from "node:os";
import type { BlockRange } from "../../events/event.ts";
import type { BatchOrder } from "../../node/batch.ts";
import { callsTo, type WorkerCalls } from "../../runtime/channel.ts";
import { unlessFailure } from "../../store/connection.ts";
import type { Refusal, Written } from "../../store/write/writer.ts";
import type { Fetched, LaneSetup, Thread } from "./worker.ts";

/** One shard's worth of room in a thread: its requests, and the blocks that wait to be stored. */
export interface Lane {
  fetch(order: BatchOrder): Promise<Fetched | undefined>;
  store(range: BlockRange): Promise<Written | Refusal>;
  cancel(): Promise<void>;
  /** Counts the shards that the thread has started. */
  turn(): number;
}

interface Running {
  call: WorkerCalls<Thread>;
  turns: number;
}

/** The Workers of a backfill. Lanes share them. One for every two cores is enough, since PostgreSQL has as much to do. */
export class Threads {
  private readonly workers: Worker[];
  private readonly threads: Running[];

  constructor(
    private readonly laneCount: number,
    options: WorkerOptions = {},
  ) {
    const count = Math.min(laneCount, Math.ceil(availableParallelism() / 2));
    this.workers = Array.from({ length: count }, () => new Worker(new URL("worker.ts", import.meta.url), options));
    this.threads = this.workers.map((worker) => ({ call: callsTo<Thread>(worker), turns: 0 }));
  }

  openLanes(setup: LaneSetup): Promise<Lane[]> {
    return Promise.all(Array.from({ length: this.laneCount }, (_, id) => this.openLane(id, setup)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.threads.map(({ call }) => call("close")));
    for (const worker of this.workers) worker.terminate();
  }

  private async openLane(id: number, setup: LaneSetup): Promise<Lane> {
    const thread = this.threads[id % this.threads.length] as Running;
    const { call } = thread;
    await call("open", id, setup);
    return {
      fetch: (order) => call("fetch", id, order),
      turn: () => ++thread.turns,
      cancel: () => call("cancel", id),
      store: async (range) => unlessFailure(await call("store", id, range)),
    };
  }
}
