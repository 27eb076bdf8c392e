import { isIP, isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";

/**
 * Who a request counts against. Each trusted proxy appends the peer that it saw, so the client stands `hops` entries
 * from the right; whatever is left of that came from the client itself.
 */
export function clientOf(peer: string, forwardedFor: string | null, hops: number): string {
  const entry = hops > 0 ? forwardedFor?.split(",").at(-hops) : undefined;
  return (entry && networkOf(entry.trim())) || (networkOf(peer) ?? "unknown");
}

/** One subscriber gets a whole IPv6 /64. */
function networkOf(text: string): string | undefined {
  if (isIPv4(text)) return text;
  // Some proxies add the port.
  const host = /^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/.exec(text)?.slice(1).find(Boolean) ?? text;
  if (isIP(host) !== 6) return isIP(host) === 4 ? host : undefined;
  const address = ipaddr.process(host.replace(/%.*/, ""));
  return "parts" in address ? `${address.parts.slice(0, 4).join(":")}/64` : address.toString();
}
