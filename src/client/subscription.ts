import { invalid } from "../contract/errors.ts";
import { OP_TYPES } from "../events/operations.ts";
import { BLOCK_SECONDS } from "../events/time.ts";
import { type IdentifiedEvent, identifier, unknownPlace } from "../proofs/event-ids.ts";
import { toClientError, type WalletHistoryError } from "./errors.ts";
import type { IndexerSource } from "./indexer-source.ts";
import type { StreamRequest } from "./indexer-stream.ts";
import type { NodeSource } from "./node-source.ts";
import { parseWatch, type SubscriptionParams, type Watch } from "./params.ts";
import { pause } from "./retry.ts";
import { type Answered, isSelected, type Run, type SourcedEvent } from "./source.ts";
import { StreamPlace } from "./stream-place.ts";
import { parseStart, requireNearHead, type Start, unhandled } from "./subscription-start.ts";

// Three of the server's heartbeats.
const SILENCE_MS = 30_000;

export interface SubscriptionOptions {
  /** Where to go on from: the id of the last event that was handled, a block that `onProgress` was given, or a stream's `block-seq`. */
  after?: string | number | null;
  /** Where to start when there is no `after`. By default, the next block that becomes irreversible. */
  fromBlock?: number;
  /** Ends the subscription. */
  signal?: AbortSignal;
  /** Called, and awaited, once every event up to the end of this block has been handled, also while there are none. */
  onProgress?: (block: number) => unknown;
  /** Told of each failure that will be tried again. */
  onError?: (error: WalletHistoryError) => void;
  /** The wait after a try that brought nothing, and between two polls of a node. One block by default. */
  retryMs?: number;
  /** A stream that sends nothing for so long is opened anew. 30 s by default. */
  silenceMs?: number;
}

export interface Feeds {
  stream?: (request: StreamRequest) => AsyncIterable<Run>;
  indexer?: IndexerSource;
  node?: NodeSource;
}

/** Each irreversible event once, oldest first. */
export async function* subscribe(
  feeds: Feeds,
  params: SubscriptionParams,
  options: SubscriptionOptions,
): AsyncGenerator<SourcedEvent> {
  const { signal, onProgress } = options;
  const { watch, start } = parse(feeds, params, options);
  for await (const { events, lastBlock, source } of runsFrom(feeds, watch, start, options)) {
    for (const event of events) {
      if (signal?.aborted) return;
      if (isSelected(event, watch)) yield { ...event, source };
    }
    if (signal?.aborted) return;
    await onProgress?.(lastBlock);
  }
}

async function* runsFrom(
  feeds: Feeds,
  watch: Watch,
  given: Start | undefined,
  options: SubscriptionOptions,
): AsyncGenerator<Omit<Run, "events"> & Answered & { events: IdentifiedEvent[] }> {
  let start = given;
  for await (const run of new Follower(feeds, watch, start, options).runs()) {
    const identified = run.events.reverse().map(identifier()).reverse();
    const events = start ? unhandled(identified, start) : identified;
    if (!events) break;
    start = undefined;
    yield { ...run, events };
  }
  if (!start || options.signal?.aborted) return;
  if (watch.types.length === OP_TYPES.length) throw toClientError(unknownPlace("after", start.block, "these accounts"));
  // The id may be of a type that is not watched, so its blocks are read again with every type.
  let after: number | undefined;
  for await (const run of runsFrom(feeds, { ...watch, types: OP_TYPES }, start, options)) {
    yield { ...run, events: run.events.filter(({ op_type }) => watch.types.includes(op_type)) };
    after = run.lastBlock;
    break;
  }
  if (after !== undefined) yield* runsFrom(feeds, watch, parseStart(after, undefined), options);
}

function parse({ stream }: Feeds, params: SubscriptionParams, options: SubscriptionOptions) {
  try {
    const watch = parseWatch(params);
    if (!stream && watch.accounts.length > 1)
      throw invalid("accounts", "several need an indexerUrl, because a node is asked for each on its own");
    const start = parseStart(options.after, options.fromBlock);
    if (!stream && start?.seq !== undefined)
      throw invalid(
        "after",
        "a place of the form block-seq needs an indexerUrl, because a node numbers events otherwise",
      );
    return { watch, start };
  } catch (cause) {
    throw toClientError(cause);
  }
}

/** Moves a place on through the indexer's stream, or through a node while there is none. */
class Follower {
  private readonly feeds: Feeds;
  private readonly watch: Watch;
  private readonly options: SubscriptionOptions;
  private place: StreamPlace;
  /** Whether the stream has ever worked. */
  private streamed = false;
  /** The caller's start, until a source has gone on from it. */
  private start: Start | undefined;

  constructor(feeds: Feeds, watch: Watch, start: Start | undefined, options: SubscriptionOptions) {
    this.feeds = watch.accounts.length === 1 ? feeds : { stream: feeds.stream };
    this.watch = watch;
    this.place = new StreamPlace(start?.afterBlock);
    this.start = start;
    this.options = options;
  }

  /** A node cannot find an event by the indexer's `block_seq`. */
  private get node(): NodeSource | undefined {
    return this.start?.seq === undefined ? this.feeds.node : undefined;
  }

  async *runs(): AsyncGenerator<Run & Answered> {
    const { signal, retryMs = BLOCK_SECONDS * 1000 } = this.options;
    while (!signal?.aborted) {
      const before = this.place.lastEventId;
      yield* this.attempt("indexer", this.fromStream());
      if (this.place.lastEventId !== before || signal?.aborted) continue;
      yield* this.attempt("node", this.fromNode());
      await pause(retryMs, signal);
    }
  }

  private async *attempt(source: Answered["source"], runs: AsyncIterable<Run>): AsyncGenerator<Run & Answered> {
    try {
      for await (const run of runs) {
        this.streamed ||= source === "indexer";
        this.start = undefined;
        yield { ...run, source };
      }
    } catch (cause) {
      if (this.options.signal?.aborted) return;
      const error = toClientError(cause);
      // A wrong URL or password will not mend itself. But a gateway may say the same of a server that is restarting.
      if (error.reason === "no-stream" && !this.streamed && !this.node) throw error;
      if (error.reason === "malformed" && source === "indexer" && this.place.isInBlock)
        // The server does not know the last event that was read, which a repair may have changed.
        this.place = new StreamPlace(this.place.block);
      // A place that a source has given is real, so a source that refuses it is only behind.
      else if (error.reason === "malformed" && this.start) throw error;
      this.options.onError?.(error);
    }
  }

  private async *fromStream(): AsyncGenerator<Run> {
    const [{ stream, indexer }, node] = [this.feeds, this.node];
    if (!stream) return;
    // It fails when the indexer is too far behind.
    if (node) await indexer?.status();
    const { signal, silenceMs = SILENCE_MS } = this.options;
    yield* stream({ ...this.watch, place: this.place, silenceMs, needsBlocks: Boolean(node), signal });
  }

  private async *fromNode(): AsyncGenerator<Run> {
    const { accounts, types } = this.watch;
    const run = await this.node?.runAfter(accounts[0] as string, types, this.place.block, (head) => {
      if (this.start) requireNearHead(this.start, head);
    });
    if (!run) return;
    this.place = new StreamPlace(run.lastBlock);
    yield run;
  }
}
