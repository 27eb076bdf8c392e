import { FatalError, messageOf } from "./errors.ts";

export interface ListenAddress {
  host: string;
  port: number;
  /** Other threads listen here too. */
  shared?: boolean;
}

/** Disposing of it finishes the requests in hand, and takes no more. */
export interface Listener extends AsyncDisposable {
  /** Where a client on this machine reaches it. */
  url: string;
}

export const IDLE_SECONDS = 30;
const DRAIN_MS = 5000;
const BLURTD_WEBSOCKET_PORT = 8090;

export function urlOf({ host, port }: ListenAddress): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

export function cannotListen({ host, port }: ListenAddress, setting: string, error: unknown): FatalError {
  const inUse = (error as { code?: string }).code === "EADDRINUSE";
  const holder =
    port === BLURTD_WEBSOCKET_PORT ? ", probably by blurtd's WebSocket endpoint (webserver-ws-endpoint)" : "";
  const cause = inUse ? `the port is already in use${holder}` : messageOf(error);
  return new FatalError(`cannot listen on ${host}:${port}: ${cause}; change ${setting}`);
}

/** `setting` names the variable to change when the address cannot be had. */
export function listen(
  address: ListenAddress,
  setting: string,
  fetch: (request: Request, server: Bun.Server<undefined>) => Response | Promise<Response>,
): Listener {
  let server: Bun.Server<undefined>;
  try {
    server = Bun.serve({
      hostname: address.host,
      port: address.port,
      reusePort: address.shared ?? false,
      development: false,
      idleTimeout: IDLE_SECONDS,
      // Handlers cap what they read, and can say so in their own format; this limit's answer has no body.
      maxRequestBodySize: Number.MAX_SAFE_INTEGER,
      fetch,
    });
  } catch (error) {
    throw cannotListen(address, setting, error);
  }
  return {
    url: urlOf({ host: address.host, port: server.port as number }),
    async [Symbol.asyncDispose]() {
      const cutOff = setTimeout(() => void server.stop(true), DRAIN_MS);
      await server.stop();
      clearTimeout(cutOff);
    },
  };
}

/** Takes the address alone for a moment first: otherwise a second instance would share the port without a word. */
export async function shareableAddress(address: ListenAddress, setting: string): Promise<ListenAddress> {
  await using probe = listen(address, setting, () => new Response(null, { status: 503 }));
  return { host: address.host, port: address.port || Number(new URL(probe.url).port), shared: true };
}
