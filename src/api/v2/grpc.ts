import { once } from "node:events";
import { constants, createServer, type Http2ServerRequest, type Http2Session } from "node:http2";
import type { AddressInfo } from "node:net";
import {
  create,
  type DescMethodServerStreaming,
  type DescMethodUnary,
  fromBinary,
  type Message,
} from "@bufbuild/protobuf";
import { EmptySchema } from "@bufbuild/protobuf/wkt";
import {
  ConnectError,
  type ConnectRouter,
  createContextKey,
  createContextValues,
  type HandlerContext,
} from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { cannotListen, IDLE_SECONDS, type ListenAddress, type Listener, urlOf } from "../../runtime/listen.ts";
import { MAX_BODY_BYTES, type Requester } from "../limits/limits.ts";
import { GRPC_CODES } from "./errors.ts";
import { closeWhenIdle, dropIfUnread } from "./grpc-connections.ts";
import { addReflection } from "./reflection.ts";
import type { Guards, RpcMethod } from "./rpc-method.ts";

const DRAIN_MS = 2000;
const CALLS_PER_CONNECTION = 100;
const RAW_REQUEST = createContextKey<Http2ServerRequest | undefined>(undefined);

/** On a port of its own, because the HTTP server sends no trailers. */
export async function serveGrpc(
  address: ListenAddress,
  setting: string,
  all: readonly RpcMethod[],
  guards: Guards,
): Promise<Listener> {
  const rpcs = all.filter((rpc) => rpc.enabled);
  const adapter = connectNodeAdapter({
    connect: false,
    grpcWeb: false,
    readMaxBytes: MAX_BODY_BYTES,
    contextValues: (request) => createContextValues().set(RAW_REQUEST, request as Http2ServerRequest),
    routes(router) {
      for (const rpc of rpcs) addMethod(router, rpc, guards);
      const services = [...new Set(rpcs.map(({ route }) => route.method.parent))];
      addReflection(router, services, (context) =>
        refusing(guards, () => guards.limits.openStream(requesterOf(context, guards))),
      );
    },
  });
  const server = createServer({ settings: { maxConcurrentStreams: CALLS_PER_CONNECTION } }, (request, response) => {
    // The older name of reflection, with the same messages.
    request.url = request.url.replace(".v1alpha.", ".v1.");
    // A request that never ends would otherwise stay open outside every limit.
    const deadline = setTimeout(() => request.stream.close(constants.NGHTTP2_CANCEL), guards.limits.deadlineMs);
    for (const event of ["end", "close"]) request.once(event, () => clearTimeout(deadline));
    adapter(request, response);
  });
  const sessions = new Set<Http2Session>();
  server.on("session", (session) => sessions.add(session.on("close", () => sessions.delete(session))));
  server.on("session", (session) => closeWhenIdle(session, IDLE_SECONDS * 1000));
  await once(server.listen(address.port, address.host), "listening").catch((error) => {
    throw cannotListen(address, setting, error);
  });
  return {
    url: urlOf({ host: address.host, port: (server.address() as AddressInfo).port }),
    async [Symbol.asyncDispose]() {
      server.close();
      for (const session of sessions) session.close();
      for (const end = Date.now() + DRAIN_MS; sessions.size > 0 && Date.now() < end; ) await Bun.sleep(20);
      for (const session of sessions) session.destroy();
    },
  };
}

function addMethod(router: ConnectRouter, rpc: RpcMethod, guards: Guards): void {
  const { method } = rpc.route;
  if (method.methodKind === "unary") {
    router.rpc(method as DescMethodUnary, async (request, context) => {
      const requester = requesterOf(context, guards);
      const call = refusing(guards, () => rpc.call("grpc", requester, () => request));
      const { stream } = context.values.get(RAW_REQUEST) as Http2ServerRequest;
      const bytes = (await call.finally(() => dropIfUnread(stream, guards.limits.deadlineMs))).binary();
      guards.limits.chargeReply(requester.client, bytes.length);
      // Unknown fields are written as they are, which is the one way to hand the router ready bytes.
      const fields = fromBinary(EmptySchema, bytes).$unknown;
      return Object.assign(create(method.output), { $unknown: fields });
    });
    return;
  }
  router.rpc(method as DescMethodServerStreaming, async function* (request: Message, context: HandlerContext) {
    const drop = (): void => void context.values.get(RAW_REQUEST)?.stream.destroy();
    try {
      const { start, batches } = await rpc.open("grpc", requesterOf(context, guards), () => request, drop);
      context.responseHeader.set("last-event-id", start);
      for await (const batch of batches) yield* batch;
    } catch (error) {
      throw toGrpcError(guards, error);
    }
  });
}

function requesterOf({ values, requestHeader, signal }: HandlerContext, { limits }: Guards): Requester {
  return limits.requesterOf(values.get(RAW_REQUEST)?.socket.remoteAddress ?? "", requestHeader, { signal });
}

async function refusing<T>(guards: Guards, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw toGrpcError(guards, error);
  }
}

function toGrpcError({ outcomes }: Guards, error: unknown): ConnectError {
  const { reason, message } = outcomes.refusal("grpc", error);
  return new ConnectError(message, GRPC_CODES[reason]);
}
