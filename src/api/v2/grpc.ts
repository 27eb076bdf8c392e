import { once } from "node:events";
import {
  createServer,
  Http2ServerRequest,
  Http2ServerResponse,
  type Http2Session,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import type { AddressInfo } from "node:net";
import type { Message } from "@bufbuild/protobuf";
import { ConnectError, createContextKey, createContextValues } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { cannotListen, IDLE_SECONDS, type ListenAddress, type Listener, urlOf } from "../../runtime/listen.ts";
import { MAX_BODY_BYTES, type Requester } from "../limits/limits.ts";
import { GRPC_CODES } from "./errors.ts";
import { formatOf, GrpcCall } from "./grpc-call.ts";
import { cancelIfUnfinished, closeWhenIdle, dropIfUnread } from "./grpc-connections.ts";
import { addReflection } from "./reflection.ts";
import type { Guards, RpcMethod } from "./rpc-method.ts";
import { encodeStreamed } from "./stream-encoding.ts";

const DRAIN_MS = 2000;
const CALLS_PER_CONNECTION = 100;
const PEER = createContextKey("");

/** On a port of its own, because the HTTP server sends no trailers. */
export async function serveGrpc(
  address: ListenAddress,
  setting: string,
  all: readonly RpcMethod[],
  guards: Guards,
): Promise<Listener> {
  const { limits } = guards;
  const rpcs = all.filter((rpc) => rpc.enabled);
  const byPath = new Map(rpcs.map((rpc) => [`/${rpc.route.method.parent.typeName}/${rpc.route.method.name}`, rpc]));
  const reflect = reflectionHandler(rpcs, guards);
  const server = createServer({ settings: { maxConcurrentStreams: CALLS_PER_CONNECTION } });
  const sessions = new Set<Http2Session>();
  server.on("session", (session) => {
    sessions.add(session.on("close", () => sessions.delete(session)));
    closeWhenIdle(session, IDLE_SECONDS * 1000);
    const peer = session.socket.remoteAddress ?? "";
    session.on("stream", (stream, headers, _flags, rawHeaders) => {
      // A client's reset is no fault of ours.
      stream.on("error", () => {});
      if (stream.destroyed || stream.closed) return;
      cancelIfUnfinished(stream, limits.deadlineMs);
      const [rpc, format] = [byPath.get(headers[":path"] ?? ""), formatOf(headers["content-type"])];
      if (!rpc) return reflect(stream, headers, rawHeaders);
      if (headers[":method"] !== "POST") return stream.respond({ ":status": 405, allow: "POST" }, { endStream: true });
      if (!format) return stream.respond({ ":status": 415 }, { endStream: true });
      const call = new GrpcCall(stream, headers, format);
      const requester = limits.requesterOf(peer, { get: (name) => headers[name]?.toString() ?? null }, call);
      void answer(rpc, call, stream, requester, guards);
    });
  });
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

async function answer(
  rpc: RpcMethod,
  call: GrpcCall,
  stream: ServerHttp2Stream,
  requester: Requester,
  guards: Guards,
): Promise<void> {
  const { method } = rpc.route;
  const body = await call.receive();
  const refusal = call.unknownEncoding();
  const parse = (): Message => call.parse(method.input, body);
  try {
    if (refusal) {
      call.end(refusal);
    } else if (method.methodKind === "unary") {
      const reply = await rpc.call("grpc", requester, parse);
      const bytes = call.format === "json" ? reply.json().body : reply.binary();
      guards.limits.chargeReply(requester.client, bytes.length);
      call.end(bytes);
    } else {
      const { start, batches, tookPiece } = await rpc.open("grpc", requester, parse, () => stream.destroy());
      call.begin({ "last-event-id": start });
      for await (const batch of batches)
        for (const message of batch)
          await call.send(await encodeStreamed(method.output, message, call.format), tookPiece);
      call.end();
    }
  } catch (error) {
    call.end(toGrpcError(guards, error));
  }
  dropIfUnread(stream, guards.limits.deadlineMs);
}

/** Serves reflection, which streams both ways, and refuses unknown paths. */
function reflectionHandler(rpcs: readonly RpcMethod[], guards: Guards) {
  const { limits } = guards;
  const adapter = connectNodeAdapter({
    connect: false,
    grpcWeb: false,
    readMaxBytes: MAX_BODY_BYTES,
    contextValues: ({ socket }) => createContextValues().set(PEER, socket.remoteAddress ?? ""),
    routes(router) {
      const services = [...new Set(rpcs.map(({ route }) => route.method.parent))];
      addReflection(router, services, ({ values, requestHeader, signal }) => {
        try {
          return limits.openStream(limits.requesterOf(values.get(PEER), requestHeader, { signal }));
        } catch (error) {
          throw toGrpcError(guards, error);
        }
      });
    },
  });
  return (stream: ServerHttp2Stream, headers: IncomingHttpHeaders, rawHeaders: string[]): void => {
    const request = new Http2ServerRequest(stream, headers, {}, rawHeaders);
    // The older name of reflection, with the same messages.
    request.url = request.url?.replace(".v1alpha.", ".v1.");
    adapter(request, new Http2ServerResponse(stream));
  };
}

function toGrpcError({ outcomes }: Guards, error: unknown): ConnectError {
  const { reason, message } = outcomes.refusal("grpc", error);
  return new ConnectError(message, GRPC_CODES[reason]);
}
