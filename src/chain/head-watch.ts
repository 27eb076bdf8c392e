import { pause } from "../waiting.ts";
import { type Endpoint, toEndpoint } from "./endpoint.ts";
import { RpcClient } from "./rpc.ts";
import { readHead } from "./status.ts";

const FRESH_MS = 1000;
const USABLE_MS = 5000;
const LONGEST_WAIT_MS = 250;

/** The chain's head for status answers: one request a second at most, and never a long wait for a slow node. */
export class HeadWatch {
  private readonly endpoints: Endpoint[];
  private turn = 0;
  private latest: { head: number; at: number } | undefined;
  private reading: { done: Promise<unknown>; startedAt: number; settled: boolean } | undefined;

  constructor(
    urls: readonly string[],
    private readonly timeoutMs: number,
  ) {
    this.endpoints = urls.map(toEndpoint);
  }

  /** Undefined when no node has answered lately. */
  async head(): Promise<number | undefined> {
    if (!this.reading || (this.reading.settled && Date.now() - this.reading.startedAt >= FRESH_MS)) {
      const reading = { done: this.read(), startedAt: Date.now(), settled: false };
      void reading.done.then(() => Object.assign(reading, { settled: true }));
      this.reading = reading;
    }
    const waitMs = this.reading.startedAt + LONGEST_WAIT_MS - Date.now();
    if (!this.reading.settled && waitMs > 0) await Promise.race([this.reading.done, pause(waitMs)]);
    return this.latest && Date.now() - this.latest.at < USABLE_MS ? this.latest.head : undefined;
  }

  private async read(): Promise<void> {
    for (const _ of this.endpoints) {
      try {
        const { head } = await readHead(new RpcClient(this.endpoints[this.turn] as Endpoint, this.timeoutMs));
        this.latest = { head, at: Date.now() };
        return;
      } catch {
        this.turn = (this.turn + 1) % this.endpoints.length;
      }
    }
    this.latest = undefined;
  }
}
