import type { BlockRange } from "../../events/event.ts";
import { countBlocks, formatRanges } from "../../events/ranges.ts";
import { Backfill } from "../../ingest/backfill/backfill.ts";
import type { Ingestion } from "../../ingest/prepare.ts";
import { FAR_BEHIND_BLOCKS } from "../../ingest/tail/tail.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import { callsTo } from "../../runtime/channel.ts";
import { messageOf } from "../../runtime/errors.ts";
import { pause, unlessAborted, Wakeup } from "../../runtime/waiting.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import type { Written } from "../../store/write/writer.ts";
import type { Context } from "../context.ts";
import { keepGoing } from "../keep-going.ts";
import { backfillNodes, backfillOptions } from "./backfill.ts";
import type { CatchupSetup, CatchupThread } from "./catchup-worker.ts";
import { openIngestion } from "./ingestion.ts";

// Ten minutes, with the default settings.
const POLLS_BETWEEN_CATCHUPS = 200;
const STOP_GRACE_MS = 5000;

/** Fills in the history that the indexer lacks: from its peers if it has any, then from its nodes. It never gives up. */
export class Loader implements AsyncDisposable {
  /** What has come from the nodes. */
  readonly stored: Written = { blocks: 0, events: 0 };
  /** How far the peers go; 0 until they have said. */
  peerHeight = 0;
  /** The peers have given what they have, or have been passed over for the nodes. */
  pastPeers: boolean;
  loading = false;
  onLoaded: (() => void) | undefined;
  private readonly peersHeard = Promise.withResolvers<void>();
  private readonly hasPeers: boolean;
  private readonly ingestion: (Ingestion & AsyncDisposable) | undefined;
  private readonly wakeup = new Wakeup();
  private gaps: readonly BlockRange[] = [];

  constructor(
    private readonly context: Context,
    private readonly address: DatabaseAddress,
  ) {
    const { settings } = context;
    // A catch-up always starts at block 1.
    this.hasPeers = settings.CATCHUP_PEER_URLS !== undefined && settings.INDEXER_START_BLOCK <= 1;
    this.pastPeers = !this.hasPeers;
    if (!this.hasPeers) this.peersHeard.resolve();
    if (settings.BLURT_RPC_URL) this.ingestion = openIngestion(context, address, backfillNodes(settings));
  }

  get nodes(): readonly ChainNode[] {
    return this.ingestion?.nodes ?? [];
  }

  /** The seal and the ledger wait for this, or they would start without the peers' segment size and facts. */
  get begun(): Promise<void> {
    return this.peersHeard.promise;
  }

  /** The tail says at each step what is missing behind it. */
  readonly want = (gaps: readonly BlockRange[]): void => {
    this.gaps = gaps;
    if (gaps.length > 0) this.wakeup.wake();
  };

  /** Goes on until the signal aborts. */
  run(): Promise<void> {
    const { ingestion } = this;
    return ingestion ? this.fillGaps(ingestion) : this.followPeers();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.ingestion?.[Symbol.asyncDispose]();
  }

  private followPeers(): Promise<void> {
    const { settings, signal } = this.context;
    return keepGoing(this.context, "the catch-up has stopped", async () => {
      await this.load(() => this.fromPeers());
      this.pastPeers = true;
      await pause(POLLS_BETWEEN_CATCHUPS * settings.INDEXER_POLL_INTERVAL_MS, signal);
    });
  }

  private fillGaps(ingestion: Ingestion): Promise<void> {
    const { settings, log, signal } = this.context;
    return keepGoing(this.context, "loading history has stopped", async () => {
      // At each start too: the genesis file and the facts may be missing where no block is.
      const asksPeers = !this.pastPeers || (this.hasPeers && countBlocks(this.gaps) > FAR_BEHIND_BLOCKS);
      if (!asksPeers && this.gaps.length === 0) return this.wakeup.wait(settings.INDEXER_POLL_INTERVAL_MS, signal);
      await this.load(async () => {
        if (asksPeers) {
          await this.fromPeers().catch((error) => {
            signal.throwIfAborted();
            log.warn(`the catch-up failed, so history comes from the nodes: ${messageOf(error)}`);
          });
          this.pastPeers = true;
        }
        await this.fromNodes(ingestion);
      });
      // Until the tail has looked again.
      this.gaps = [];
    });
  }

  private async load(work: () => Promise<void>): Promise<void> {
    this.loading = true;
    try {
      await work();
    } finally {
      this.loading = false;
      this.peersHeard.resolve();
      this.onLoaded?.();
    }
  }

  private async fromPeers(): Promise<void> {
    const { settings, signal } = this.context;
    const workerData: CatchupSetup = { settings, address: this.address };
    const worker = new Worker(new URL("catchup-worker.ts", import.meta.url), { workerData } as WorkerOptions);
    const call = callsTo<CatchupThread>(worker);
    const running = call("run");
    const heard = (height: number): void => {
      this.peerHeight = height;
      this.peersHeard.resolve();
    };
    call("height").then(heard, () => {});
    try {
      await unlessAborted(running, signal);
    } finally {
      this.peersHeard.resolve();
      call("stop").catch(() => {});
      await unlessAborted(running, AbortSignal.timeout(STOP_GRACE_MS)).catch(() => {});
      worker.terminate();
    }
  }

  private async fromNodes(ingestion: Ingestion): Promise<void> {
    const { settings, log } = this.context;
    const [first, last] = [this.gaps[0]?.first, this.gaps.at(-1)?.last];
    if (first === undefined || last === undefined) return;
    log.info(`loading blocks ${formatRanges(this.gaps)} from the nodes`);
    // The seal and the ledger go up from block 1, and can then work while the rest is loaded.
    const options = { ...backfillOptions(settings), startBlock: first, endBlock: last, oldestFirst: true };
    const { blocks, events } = this.stored;
    const onProgress = (own: Written): void =>
      void Object.assign(this.stored, { blocks: blocks + own.blocks, events: events + own.events });
    await new Backfill(ingestion, { ...options, onProgress }).run();
  }
}
