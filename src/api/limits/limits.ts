import { RequestError } from "../../contract/errors.ts";
import { billTo, type Payer, payerOf, prepaid } from "../../queries/chain/bulk.ts";
import { readBodyText } from "../../runtime/read-body.ts";
import { type Abortable, pause } from "../../runtime/waiting.ts";
import { clientOf } from "./client-address.ts";
import { ClientTurns } from "./client-turns.ts";
import { type CounterMemory, Counters } from "./counters.ts";
import { Deadlines, type Watched } from "./deadlines.ts";
import { UnfinishedRequests } from "./unfinished.ts";

export const MAX_BODY_BYTES = 64 * 1024;
const MAX_EXPORTS = 64;
const BUSY_WAIT_MS = 50;
/** So much of a reply counts as one more request. That also bounds what a client can leave unread. */
const BYTES_PER_REQUEST = 128 * 1024;

export interface LimitOptions {
  /** 0 turns it off, as it does `maxInFlight`. */
  requestsPerSecond: number;
  burst: number;
  maxInFlight: number;
  deadlineMs: number;
  proxyHops: number;
  maxStreams: number;
  maxStreamsPerClient: number;
}

/** One request's sender. The signal aborts when they hang up. */
export interface Requester extends Abortable {
  client: string;
}

/** Most requests never need their signal, and making it is a large part of what a quick answer costs. */
class Sender implements Requester {
  constructor(
    readonly client: string,
    private readonly request: Abortable,
  ) {}

  get signal(): AbortSignal {
    return this.request.signal;
  }
}

/** Work whose signal names its payer. */
class Billed implements Abortable {
  constructor(
    private readonly watched: Watched,
    private readonly payer: Payer,
  ) {}

  get signal(): AbortSignal {
    return billTo(this.payer, this.watched.signal);
  }
}

/** The limits of every transport. A refusal is a RequestError, which each transport words in its own way. */
export class Limits {
  readonly unfinished = new UnfinishedRequests();
  private readonly counters: Counters;
  private readonly deadlines: Deadlines;
  private readonly turns: ClientTurns | undefined;

  constructor(
    private readonly options: LimitOptions,
    memory: CounterMemory,
  ) {
    this.counters = new Counters(memory);
    this.deadlines = new Deadlines(options.deadlineMs);
    this.turns = options.requestsPerSecond > 0 ? new ClientTurns(options.requestsPerSecond) : undefined;
  }

  get deadlineMs(): number {
    return this.options.deadlineMs;
  }

  requesterOf(peer: string, headers: Pick<Headers, "get">, request: Abortable): Requester {
    const { proxyHops } = this.options;
    return new Sender(clientOf(peer, proxyHops > 0 ? headers.get("x-forwarded-for") : null, proxyHops), request);
  }

  /** Answers one request within the caller's rate, the in-flight cap and the deadline. */
  async serve<T>(requester: Requester, work: (within: Abortable) => Promise<T>): Promise<T> {
    const { client } = requester;
    this.charge(client);
    return await this.admit(requester, this.payerFor(client), work);
  }

  /** One read of a longer answer, which has been charged already. */
  async step<T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (signal.aborted) throw new RequestError("cancelled", "request cancelled");
    return this.admit({ signal }, payerOf(signal), (within) => work(within.signal));
  }

  private async admit<T>(source: Abortable, payer: Payer, work: (within: Abortable) => Promise<T>): Promise<T> {
    const release = this.counters.occupy("requests", this.options.maxInFlight);
    if (!release) throw new RequestError("busy", "server busy");
    try {
      return await this.deadlines.within(source, (watched) => this.inTurn(payer, watched, work));
    } finally {
      release();
    }
  }

  private inTurn<T>(payer: Payer, watched: Watched, work: (within: Abortable) => Promise<T>): Promise<T> {
    const within = new Billed(watched, payer);
    if (!this.turns) return work(within);
    return this.turns.take(payer.client, () => {
      watched.throwIfEnded();
      payer.requireCredit();
      return work(within);
    });
  }

  /** The same, for an answer that has begun: at a busy moment it waits its turn rather than break off. */
  async patientStep<T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    for (const giveUpAt = Date.now() + this.options.deadlineMs; ; await pause(BUSY_WAIT_MS)) {
      try {
        return await this.step(signal, work);
      } catch (error) {
        if ((error as RequestError).reason !== "busy" || Date.now() > giveUpAt) throw error;
      }
    }
  }

  /** Admits an answer that stays open: a download or a live stream. */
  openStream({ client }: Requester): Disposable {
    this.charge(client);
    using taken = new DisposableStack();
    const own = this.counters.occupy({ client }, this.options.maxStreamsPerClient);
    if (!own) throw new RequestError("rate-limited", "rate limit exceeded: too many open streams");
    taken.defer(own);
    const any = this.counters.occupy("streams", this.options.maxStreams);
    if (!any) throw new RequestError("busy", "server busy");
    taken.defer(any);
    return taken.move();
  }

  /** A download holds megabytes while its reader is slow, so there are far fewer places than for live streams. */
  openExport(requester: Requester): Disposable {
    using taken = new DisposableStack();
    taken.use(this.openStream(requester));
    const place = this.counters.occupy("exports", MAX_EXPORTS);
    if (!place) throw new RequestError("busy", "server busy");
    taken.defer(place);
    billTo(prepaid(requester.client), requester.signal);
    return taken.move();
  }

  async readText(request: Request, { client }: Requester): Promise<string> {
    let leave: (() => void) | undefined;
    try {
      const text = await this.deadlines.within(request, (watched) => {
        leave = this.unfinished.begin(client, (error) => watched.end(error));
        return readBodyText(request, MAX_BODY_BYTES);
      });
      if (text !== undefined) return text;
    } finally {
      leave?.();
    }
    throw new RequestError("too-large", `invalid request: the body is larger than ${MAX_BODY_BYTES} bytes`);
  }

  charge(client: string): void {
    const { requestsPerSecond, burst } = this.options;
    if (requestsPerSecond > 0 && !this.counters.takeToken(client, requestsPerSecond, burst)) {
      throw new RequestError("rate-limited", "rate limit exceeded");
    }
  }

  chargeReply(client: string, bytes: number): void {
    if (bytes >= BYTES_PER_REQUEST) this.payerFor(client).pay(Math.floor(bytes / BYTES_PER_REQUEST));
  }

  private payerFor(client: string): Payer {
    const { requestsPerSecond, burst } = this.options;
    return {
      client,
      requireCredit: () => {
        if (requestsPerSecond > 0 && this.counters.isOverdrawn(client, requestsPerSecond, burst))
          throw new RequestError("rate-limited", "rate limit exceeded");
      },
      pay: (requests) => {
        if (requestsPerSecond > 0) this.counters.takeOnCredit(client, requests, requestsPerSecond, burst);
      },
    };
  }
}
