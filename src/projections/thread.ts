import { callsTo } from "../runtime/channel.ts";
import type { DatabaseAddress } from "../store/connection.ts";
import type { Progress } from "../store/projections.ts";
import type { Projection, StepThread } from "./projection.ts";

/** A projection's Worker. A step starts it, also after it has been disposed of. */
export class Thread {
  /** It has been logged as up to date, which need not be said again at every block. */
  keepsUp = false;
  private running: { worker: Worker; call: ReturnType<typeof callsTo<StepThread>> } | undefined;

  constructor(
    readonly projection: Projection,
    private readonly address: DatabaseAddress,
    private readonly timeoutMs: number,
  ) {}

  async step(progress: Progress, idle: boolean): ReturnType<StepThread["step"]> {
    if (!this.running) {
      const worker = new Worker(this.projection.worker);
      this.running = { worker, call: callsTo<StepThread>(worker) };
      await this.running.call("open", this.address, this.timeoutMs, this.projection.options);
    }
    return this.running.call("step", progress, idle);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { running } = this;
    [this.running, this.keepsUp] = [undefined, false];
    await running?.call("close").catch(() => {});
    running?.worker.terminate();
  }
}
