import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { Health } from "../../generated/v2/grpc/health/v1/health_pb.ts";
import { cannotListen, IDLE_SECONDS, type ListenAddress, type Listener, urlOf } from "../../runtime/listen.ts";
import { MAX_BODY_BYTES } from "../limits/limits.ts";
import { guardCalls } from "./grpc-call.ts";
import { addHealth } from "./grpc-health.ts";
import { addRpcs } from "./grpc-rpcs.ts";
import { addReflection } from "./reflection.ts";
import type { Guards, RpcMethod } from "./rpc-method.ts";

const DRAIN_MS = 2000;
const CALLS_PER_CONNECTION = 100;

/** On a port of its own, because the HTTP server sends no trailers. */
export async function serveGrpc(
  address: ListenAddress,
  setting: string,
  all: readonly RpcMethod[],
  guards: Guards,
  idleMs = IDLE_SECONDS * 1000,
): Promise<Listener> {
  const server = new Server({
    interceptors: [guardCalls(guards)],
    "grpc.enable_channelz": 0,
    "grpc.max_concurrent_streams": CALLS_PER_CONNECTION,
    "grpc.max_receive_message_length": MAX_BODY_BYTES,
    "grpc.max_connection_idle_ms": idleMs,
    // A ping keeps a proxy from cutting a quiet stream. A message would too, but its reader would take it for an event.
    "grpc.keepalive_time_ms": idleMs / 3,
    "grpc.keepalive_timeout_ms": Math.max(idleMs, guards.limits.deadlineMs),
  });
  const rpcs = all.filter((rpc) => rpc.enabled);
  const services = [...new Set(rpcs.map(({ route }) => route.method.parent)), Health];
  const stopping = new AbortController();
  addRpcs(server, rpcs, guards);
  addHealth(server, services, guards.limits, stopping.signal);
  addReflection(server, services, guards.limits);

  // grpc-js can listen itself, but then hides why a port cannot be had, and cannot cut a connection off.
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    injector.injectConnection(socket);
  });
  await once(listener.listen(address.port, address.host), "listening").catch((error) => {
    throw cannotListen(address, setting, error);
  });
  return {
    url: urlOf({ host: address.host, port: (listener.address() as AddressInfo).port }),
    async [Symbol.asyncDispose]() {
      stopping.abort();
      listener.close();
      injector.destroy();
      for (const end = Date.now() + DRAIN_MS; sockets.size > 0 && Date.now() < end; ) await Bun.sleep(20);
      for (const socket of sockets) socket.destroy();
      server.forceShutdown();
    },
  };
}
