import { BlockList, isIP } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { PROGRAM, VERSION } from "../../runtime/version.ts";

/** How to reach a node. Only `name` may be logged: a key can sit in the user, password, path or query. */
export interface Endpoint {
  name: string;
  url: string;
  headers: Record<string, string>;
  secrets: string[];
  /** On this machine or a private network, so presumably the operator's own. */
  local: boolean;
}

const PRIVATE = new BlockList();
PRIVATE.addSubnet("127.0.0.0", 8);
PRIVATE.addSubnet("10.0.0.0", 8);
PRIVATE.addSubnet("172.16.0.0", 12);
PRIVATE.addSubnet("192.168.0.0", 16);
PRIVATE.addSubnet("::1", 128, "ipv6");
PRIVATE.addSubnet("fc00::", 7, "ipv6");

export function toEndpoint(address: string): Endpoint {
  const url = new URL(address);
  const user = percentDecode(url.username);
  const password = percentDecode(url.password);
  const token = Buffer.from(`${user}:${password}`).toString("base64");
  const query = url.search.split(/[?&]/).map((parameter) => parameter.slice(parameter.indexOf("=") + 1));
  const escaped = [url.password, url.username, ...url.pathname.split("/"), ...query];
  const parts = [token, ...escaped.flatMap((part) => [part, percentDecode(part)]), ...url.searchParams.values()];
  return {
    name: url.origin,
    url: url.origin + url.pathname + url.search,
    headers: {
      "content-type": "application/json",
      "user-agent": `${PROGRAM}/${VERSION}`,
      ...(user || password ? { authorization: `Basic ${token}` } : {}),
    },
    secrets: parts.filter((part) => part !== ""),
    local: isLocal(url.hostname.replace(/^\[|\]$/g, "")),
  };
}

function isLocal(host: string): boolean {
  const family = isIP(host);
  if (family !== 0) return PRIVATE.check(host, family === 6 ? "ipv6" : "ipv4");
  return !host.includes(".") || /\.(localhost|local|internal)$/.test(host);
}

/** The start of a node's own words, without any credential that it may have echoed. */
export function quoteNode(endpoint: Endpoint, words: unknown): string {
  const safe = endpoint.secrets.reduce((text, secret) => text.replaceAll(secret, "***"), String(words));
  return safe.slice(0, 200).replace(/\p{Cc}+/gu, " ");
}
