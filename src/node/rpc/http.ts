import { ConnectionHabit } from "./connection-habit.ts";
import type { Endpoint } from "./endpoint.ts";
import { NodeError } from "./fault.ts";

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
// The others turn a POST into a GET.
const FOLLOWED_REDIRECTS = [307, 308];
const DEAD_CONNECTION_CODES = ["ECONNRESET", "EPIPE"];
const NO_CONNECTION_CODES = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ERR_PROXY_TUNNEL)$|CERT|^UNABLE_TO_VERIFY/;

export interface Call extends Pick<RequestInit, "method" | "body" | "signal"> {
  /** For a request that changes something: it gets a connection of its own, and is never repeated. */
  once?: boolean;
}

// Each thread learns for itself, as it has its own copy of an Endpoint for every batch.
const habits = new Map<string, ConnectionHabit>();
const moved = new Map<string, string>();

/** How every node and peer is called. Redirects are followed within the origin only, since they carry the credentials. */
export async function callEndpoint(endpoint: Endpoint, call: Call): Promise<Response> {
  let url = moved.get(endpoint.url) ?? endpoint.url;
  for (let redirects = 0; ; redirects++) {
    const response = await fetchOnLiveConnection(url, endpoint, call);
    // The place that it moved to may be gone again.
    if (!response.ok) moved.delete(endpoint.url);
    if (!REDIRECTS.includes(response.status)) return response;
    await response.body?.cancel();
    url = redirectTarget(response, url);
    if (redirects === MAX_REDIRECTS) throw new NodeError("bad-reply", "redirects in a loop", { unsent: true });
    // Calls are posted to one URL, whereas there is no end to those that a GET may ask for.
    if (call.method === "POST") moved.set(endpoint.url, url);
    if (call.once) throw new NodeError("bad-reply", "redirects to another path, used from now on", { unsent: true });
  }
}

/** What a failure of `callEndpoint`, or of reading its reply, says about the server. */
export function asNodeError(error: unknown): NodeError {
  if (error instanceof NodeError) return error;
  // The code alone: the runtime's message can quote the URL.
  const { code = "connection failed", syscall } = error as NodeJS.ErrnoException;
  const unsent = syscall === "connect" || syscall === "getaddrinfo" || NO_CONNECTION_CODES.test(code);
  return new NodeError("down", `is unreachable (${code})`, { unsent });
}

async function fetchOnLiveConnection(url: string, endpoint: Endpoint, call: Call): Promise<Response> {
  const { method, body, signal, once } = call;
  const { name, headers, local } = endpoint;
  const init = { method, body, signal, headers, redirect: "manual", proxy: local ? false : undefined } as const;
  // The header alone would still take a connection from the pool.
  const onNewConnection = () => fetch(url, { ...init, keepalive: false, headers: { ...headers, connection: "close" } });
  const habit = habits.getOrInsertComputed(name, () => new ConnectionHabit());
  if (once || habit.closes) return onNewConnection();
  const sentAt = performance.now();
  try {
    return await fetch(url, init);
  } catch (error) {
    if (!DEAD_CONNECTION_CODES.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    const response = await onNewConnection();
    habit.noteDrop(sentAt);
    return response;
  }
}

function redirectTarget({ status, headers }: Response, from: string): string {
  const target = URL.parse(headers.get("location") ?? "", from);
  const within = target?.origin === new URL(from).origin;
  if (within && FOLLOWED_REDIRECTS.includes(status)) return target.origin + target.pathname + target.search;
  // The origin alone: the path may repeat a key.
  const place = within ? "another path" : (target?.origin ?? "an invalid address");
  const message = `redirects to ${place} (HTTP ${status}), which is not followed: give the new address as its URL`;
  throw new NodeError("bad-reply", message, { unsent: FOLLOWED_REDIRECTS.includes(status) });
}
