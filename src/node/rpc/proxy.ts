import ipaddr from "ipaddr.js";
import type { Endpoint } from "./endpoint.ts";

/** Ends the message of a fault, if `fetch` takes this endpoint's calls through a proxy. It does not say when it does. */
export function proxyNote({ url, local }: Endpoint): string {
  const target = new URL(url);
  const address = variable(`${target.protocol.slice(0, -1)}_proxy`) || variable("all_proxy");
  const proxy = URL.parse(address.includes("://") ? address : `http://${address}`);
  const exempt = variable("no_proxy")
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => covers(entry, target));
  return local || exempt || !proxy?.protocol.startsWith("http") ? "" : `, through the proxy ${proxy.origin}`;
}

function variable(name: string): string {
  return process.env[name] || process.env[name.toUpperCase()] || "";
}

function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const bare = hostname.replace(/^\[|\]$/g, "");
  if (ipaddr.isValidCIDR(entry)) {
    return ipaddr.isValid(bare) && ipaddr.subnetMatch(ipaddr.parse(bare), { in: ipaddr.parseCIDR(entry) }) === "in";
  }
  const names = [bare, hostname, `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
  return entry === "*" || names.some((name) => `.${name}`.endsWith(`.${entry.replace(/^\*?\./, "")}`));
}
