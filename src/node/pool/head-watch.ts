import { pause } from "../../runtime/waiting.ts";
import { type Endpoint, toEndpoint } from "../rpc/endpoint.ts";
import { RpcClient } from "../rpc/rpc.ts";
import { type ChainHead, readChainId, readHead, readVersion } from "../rpc/status.ts";

const FRESH_MS = 1000;
const POLL_MS = 3000;
const LONGEST_WAIT_MS = 250;

export interface SeenHead extends ChainHead {
  chainId: string;
  version: string;
  endpoint: Endpoint;
}

/** The chain's head for the API: read in the background, once a second at most, and never waited for long. */
export class HeadWatch {
  private readonly endpoints: Endpoint[];
  private readonly stopped = new AbortController();
  private readonly poll = setInterval(() => this.refresh(), POLL_MS);
  private turn = 0;
  private latest: SeenHead | undefined;
  private reading = { done: Promise.resolve(), startedAt: 0, settled: true };

  constructor(
    urls: readonly string[],
    private readonly timeoutMs: number,
  ) {
    this.endpoints = urls.map(toEndpoint);
    this.refresh();
  }

  /** Undefined when no node of this chain answers. A new database has no chain yet, and takes any. */
  async head(chainId: string | null): Promise<SeenHead | undefined> {
    this.refresh();
    const waitMs = this.reading.startedAt + LONGEST_WAIT_MS - Date.now();
    if (!this.reading.settled && waitMs > 0) await Promise.race([this.reading.done, pause(waitMs)]);
    if (this.latest && chainId !== null && this.latest.chainId !== chainId) this.tryNextNode();
    return this.reading.settled || Date.now() - this.reading.startedAt < POLL_MS ? this.latest : undefined;
  }

  [Symbol.dispose](): void {
    clearInterval(this.poll);
    this.stopped.abort();
  }

  private refresh(): void {
    if (!this.reading.settled || Date.now() - this.reading.startedAt < FRESH_MS) return;
    const reading = { done: this.read(), startedAt: Date.now(), settled: false };
    void reading.done.then(() => Object.assign(reading, { settled: true }));
    this.reading = reading;
  }

  private async read(): Promise<void> {
    for (const _ of this.endpoints) {
      const endpoint = this.endpoints[this.turn] as Endpoint;
      try {
        const rpc = new RpcClient(endpoint, this.timeoutMs, this.stopped.signal);
        const known = this.latest?.endpoint === endpoint ? this.latest : undefined;
        const [head, chainId, version] = await Promise.all([
          readHead(rpc),
          known?.chainId ?? readChainId(rpc),
          known?.version ?? readVersion(rpc),
        ]);
        this.latest = { ...head, chainId, version, endpoint };
        return;
      } catch {
        this.tryNextNode();
      }
    }
  }

  private tryNextNode(): void {
    this.latest = undefined;
    this.turn = (this.turn + 1) % this.endpoints.length;
  }
}
