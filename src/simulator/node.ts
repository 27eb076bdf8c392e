import type { SimulatedChain } from "./chain.ts";
import { type HttpOptions, type LoopbackServer, serveHttp } from "./http.ts";
import { answer, plainCall, type RpcCall, type RpcReply } from "./methods.ts";
import { bytesOf } from "./recording.ts";

export interface Exchange {
  calls: Required<RpcCall>[];
  batched: boolean;
  request: Request;
  /** What a sound node would send, one reply for each call. */
  replies(): RpcReply[];
  /** Wraps replies as the request asked for them. */
  respond(replies: RpcReply[]): Response;
}

/** Answers a request in the node's place, or gives undefined to let it through. */
export type Misbehaviour = (exchange: Exchange) => Response | undefined | Promise<Response | undefined>;

/** The one fake blurtd, on a loopback port. The demo, the tests and the benchmarks all use it. */
export class SimulatedNode {
  misbehaviour: Misbehaviour | undefined;
  /** Answers a request from its text, so that a benchmark's node need not even parse it. */
  shortcut: ((body: string) => Response | undefined) | undefined;
  private readonly server: LoopbackServer;

  constructor(
    public chain: SimulatedChain,
    port = 0,
    options: Omit<HttpOptions, "port"> = {},
  ) {
    this.server = serveHttp((body, request) => this.handle(body, request), { ...options, port });
  }

  get url(): string {
    return this.server.url;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.server[Symbol.asyncDispose]();
  }

  private async handle(text: string, request: () => Request): Promise<Response> {
    const ready = this.shortcut?.(text);
    if (ready) return ready;
    const body = (await Promise.try(JSON.parse, text).catch(() => undefined)) as RpcCall | RpcCall[] | undefined;
    if (!body) return Response.json({ jsonrpc: "2.0", error: { code: -32000, message: "Parse Error" }, id: null });
    const batched = Array.isArray(body);
    const calls = [body].flat().map(plainCall);
    const exchange: Exchange = {
      calls,
      batched,
      // Few look at it, and making one is a large part of what a request costs.
      get request() {
        return request();
      },
      replies: () => calls.map((call) => answer(this.chain, call)),
      respond: (replies) => responseOf(replies, batched),
    };
    return (await this.misbehaviour?.(exchange)) ?? exchange.respond(exchange.replies());
  }
}

/** A recorded result goes out byte for byte. */
function responseOf(replies: RpcReply[], batched: boolean): Response {
  if (!replies.some((reply) => bytesOf(reply?.result))) return Response.json(batched ? replies : replies[0]);
  const members = replies.map((reply) => {
    const result = bytesOf(reply.result)?.toString("latin1");
    if (!result) return Buffer.from(JSON.stringify(reply)).toString("latin1");
    return `{"jsonrpc":"2.0","result":${result},"id":${Buffer.from(JSON.stringify(reply.id)).toString("latin1")}}`;
  });
  const body = Buffer.from(batched ? `[${members.join()}]` : members.join(), "latin1");
  return new Response(body, { headers: { "content-type": "application/json" } });
}
