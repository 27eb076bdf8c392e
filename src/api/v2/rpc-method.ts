import type { DescMethod, DescService, Message, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { RequestError } from "../../contract/errors.ts";
import { ROUTES, type SERVICES } from "../../generated/v2/services.ts";
import { billTo, prepaid } from "../../queries/chain/bulk.ts";
import { FairLine } from "../../queries/fair-line.ts";
import type { Stream } from "../../queries/streams/streams.ts";
import type { Limits, Requester } from "../limits/limits.ts";
import type { Outcomes } from "../outcomes.ts";
import { type Rendering, Reply } from "./reply.ts";

/** A function for each of a service's rpcs: leaving one out fails the type check. */
export type Implementation<Service extends DescService> = {
  [Name in keyof Service["method"]]: (
    request: MessageShape<Service["method"][Name]["input"]>,
    signal: AbortSignal,
  ) => Promise<
    Service["method"][Name] extends { methodKind: "server_streaming" }
      ? Stream<MessageShape<Service["method"][Name]["output"]>>
      :
          | MessageInitShape<Service["method"][Name]["output"]>
          | Rendering<MessageInitShape<Service["method"][Name]["output"]>>
  >;
};

/** Every service must be named. One that is undefined is switched off. */
export type Implementations = { [Name in keyof typeof SERVICES]: Implementation<(typeof SERVICES)[Name]> | undefined };

export interface Guards {
  limits: Limits;
  outcomes: Outcomes;
}

// Few enough that a reader which keeps reading takes them well within the deadline.
const MESSAGES_PER_TURN = 25;

type Handler = (request: Message, signal: AbortSignal) => Promise<unknown>;

/** One rpc under the shared limits, for either transport. */
export class RpcMethod {
  /** After a restart all streams come back at once. They wait here, and not in the places that the API has for requests. */
  private readonly opening = new FairLine();

  constructor(
    readonly route: { verb: string; path: string; method: DescMethod },
    private readonly handler: Handler | undefined,
    private readonly guards: Guards,
  ) {}

  get enabled(): boolean {
    return this.handler !== undefined;
  }

  /** `parse` runs within the limits, so that a malformed request counts too. */
  async call(transport: string, requester: Requester, parse: () => Message): Promise<Reply> {
    const { limits, outcomes } = this.guards;
    const answer = await outcomes.measure(transport, this.route.path, () =>
      limits.serve(requester, ({ signal }) => this.run(parse(), signal)),
    );
    return new Reply(this.route.method.output, answer);
  }

  /**
   * Nothing is read ahead for a stream. A reader that takes no more for a whole deadline is given to `drop`.
   * `tookPiece` tells that it is still reading, within a message too large to be sent at once.
   */
  async open(
    transport: string,
    requester: Requester,
    parse: () => Message,
    drop: () => void,
  ): Promise<{ start: string; batches: AsyncGenerator<readonly Message[]>; tookPiece(): void }> {
    const { limits, outcomes } = this.guards;
    const place = limits.openStream(requester);
    const dropped = new AbortController();
    const signal = billTo(prepaid(requester.client), AbortSignal.any([requester.signal, dropped.signal]));
    const leave = (): void => place[Symbol.dispose]();
    signal.addEventListener("abort", leave);
    const giveUpAt = Date.now() + limits.deadlineMs;
    const opening = outcomes.measure(transport, this.route.path, () =>
      this.opening.take(requester.client, async () => {
        if (Date.now() > giveUpAt) throw new RequestError("busy", "server busy");
        return limits.step(signal, (within) => this.run(parse(), within));
      }),
    );
    opening.catch(leave);
    const stream = (await opening) as Stream<Message>;
    const dropReader = (): void => {
      dropped.abort();
      outcomes.refusal(transport, new RequestError("cancelled", "too slow"));
      drop();
    };
    let stalled: Timer | undefined;
    async function* batches(): AsyncGenerator<readonly Message[]> {
      try {
        for await (const batch of stream.batches(signal)) {
          for (let start = 0; start < batch.length; start += MESSAGES_PER_TURN) {
            stalled = setTimeout(dropReader, limits.deadlineMs);
            using _taken = { [Symbol.dispose]: () => clearTimeout(stalled) };
            yield batch.slice(start, start + MESSAGES_PER_TURN);
          }
        }
      } finally {
        leave();
      }
    }
    return { start: stream.start, batches: batches(), tookPiece: () => stalled?.refresh() };
  }

  private async run(request: Message, signal: AbortSignal): Promise<unknown> {
    return (this.handler as Handler)(request, signal);
  }
}

export function rpcMethodsOf(implementations: Partial<Implementations>, guards: Guards): RpcMethod[] {
  const services = implementations as Record<string, Record<string, Handler> | undefined>;
  return ROUTES.map(
    (route) => new RpcMethod(route, services[route.method.parent.name]?.[route.method.localName], guards),
  );
}
