import { connect as connectHttp2 } from "node:http2";
import { connect, type Socket } from "node:net";
import { grpcHeaders } from "./raw-grpc.ts";
import type { CostlyRequest } from "./requests.ts";

// The API's defaults.
const [BURST, RATE] = [20, 10];
let clients = 0;

export interface Habit {
  transport: "REST" | "gRPC";
  reads: boolean;
}

/** One client, from a loopback address of its own, spends its burst and then keeps up its rate. */
export async function askAtFullRate(
  api: { url: string; grpcUrl: string },
  { rest, grpc }: CostlyRequest,
  { transport, reads }: Habit,
  seconds: number,
): Promise<void> {
  const localAddress = `127.0.${1 + Math.floor(clients / 250)}.${1 + (clients++ % 250)}`;
  const port = Number(new URL(transport === "REST" ? api.url : api.grpcUrl).port);
  const sockets: Socket[] = [];
  // The server may drop a client that does not read.
  const dropped = (): void => {};
  const open = (): Socket => {
    sockets.push(connect({ host: "127.0.0.1", port, localAddress }).on("error", dropped));
    return sockets.at(-1);
  };
  const newSession = () => connectHttp2(api.grpcUrl, { createConnection: open }).on("error", dropped);
  let session: ReturnType<typeof newSession>;

  function send() {
    if (transport === "REST") {
      const { method, target, body = "" } = rest;
      const socket = open();
      socket.write(
        `${method} ${target} HTTP/1.1\r\nhost: bench\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
      );
      return socket;
    }
    if (!session || session.closed || session.destroyed) session = newSession();
    return session.request(grpcHeaders(grpc.target)).on("error", dropped).end(grpc.frame);
  }

  for (let sent = 1; sent < BURST + RATE * seconds; sent++) {
    const reply: NodeJS.ReadableStream = send();
    if (reads) reply.resume();
    else reply.pause();
    if (sent >= BURST) await Bun.sleep(1000 / RATE);
  }
  session?.destroy();
  for (const socket of sockets) socket.destroy();
}
