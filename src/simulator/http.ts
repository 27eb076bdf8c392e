import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

// blurtd's close follows its reply by a moment, in which a client can send its next request into the void.
const LINGER_MS = 1;

export interface HttpOptions {
  port?: number;
  /** As a gateway does. blurtd itself closes each connection after one reply, and does not say that it will. */
  keepConnections?: boolean;
}

export interface LoopbackServer extends AsyncDisposable {
  url: string;
}

/** JSON that goes to the socket as it is. Passing through a body costs more than sending it, which would skew a benchmark. */
export class ReadyResponse extends Response {
  constructor(readonly content: Buffer) {
    super(null, { headers: { "content-type": "application/json" } });
  }
}

/** An HTTP server with blurtd's way of ending connections, which `Bun.serve` cannot imitate. */
export function serveHttp(
  handle: (body: string, request: () => Request) => Promise<Response>,
  { port = 0, keepConnections = false }: HttpOptions = {},
): LoopbackServer {
  const used = new WeakSet<object>();
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, async (incoming, outgoing) => {
    const { socket } = incoming;
    if (!keepConnections) {
      if (used.has(socket)) return void socket.destroy();
      used.add(socket);
      outgoing.removeHeader("connection");
      outgoing.once("finish", () => setTimeout(() => socket.end(), LINGER_MS));
    }
    try {
      const chunks: Buffer[] = [];
      incoming.on("data", (chunk) => chunks.push(chunk));
      await once(incoming, "end");
      await send(await handle(Buffer.concat(chunks).toString(), () => toRequest(incoming, outgoing, url)), outgoing);
    } catch (error) {
      if (!socket.destroyed) console.error(error);
      socket.destroy();
    }
  }).listen(port, "127.0.0.1");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function toRequest(incoming: IncomingMessage, outgoing: ServerResponse, origin: string): Request {
  const hungUp = new AbortController();
  if (incoming.socket.destroyed) hungUp.abort();
  outgoing.once("close", () => outgoing.writableFinished || hungUp.abort());
  return new Request(new URL(incoming.url ?? "/", origin), {
    method: incoming.method,
    headers: incoming.headers as Record<string, string>,
    signal: hungUp.signal,
  });
}

/** A body that is all there goes out with its length; one that is still being made, in chunks. */
async function send(response: Response, outgoing: ServerResponse): Promise<void> {
  outgoing.statusCode = response.status;
  outgoing.setHeaders(response.headers);
  if (response instanceof ReadyResponse) return void outgoing.end(response.content);
  const reader = response.body?.getReader();
  outgoing.once("close", () => reader?.cancel().catch(() => {}));
  let chunk = await reader?.read();
  while (reader && chunk?.value) {
    const next = reader.read();
    if ((await Promise.race([next, new Promise<undefined>(setImmediate)]))?.done) break;
    const { value } = chunk;
    await new Promise((resolve) => outgoing.write(value, resolve));
    chunk = await next;
  }
  outgoing.end(chunk?.value);
}
