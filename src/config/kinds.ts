import { pathToFileURL } from "node:url";
import type { ListenAddress } from "../runtime/listen.ts";

/** A kind of value: what it accepts, and how to read it. `parse` gives undefined for anything else. */
export interface Kind<Value> {
  accepts: string;
  parse(text: string): Value | undefined;
  /** Never shown, not even when it is wrong. */
  secret?: true;
  /** Taken as it stands, spaces included. */
  verbatim?: true;
  /** An empty value means something of its own, not "use the default". */
  emptyMeansOff?: true;
}

const MAX_INT32 = 2 ** 31 - 1;

export function integer(min: number, max = MAX_INT32): Kind<number> {
  return {
    accepts: max === MAX_INT32 ? `a whole number from ${min}` : `a whole number from ${min} to ${max}`,
    parse(text) {
      const value = /^\d+$|^\d{1,3}(_\d{3})+$/.test(text) ? Number(text.replaceAll("_", "")) : Number.NaN;
      return value >= min && value <= max ? value : undefined;
    },
  };
}

export const port: Kind<number> = integer(0, 65535);
export const milliseconds: Kind<number> = integer(1, 86_400_000);

export const rate: Kind<number> = {
  accepts: "a number from 0, such as 10 or 0.5",
  parse: (text) => (/^\d{1,9}(\.\d+)?$/.test(text) ? Number(text) : undefined),
};

export const flag: Kind<boolean> = {
  accepts: "true or false",
  parse: (text) => (/^(true|yes|on|1)$/i.test(text) ? true : /^(false|no|off|0)$/i.test(text) ? false : undefined),
};

export const text: Kind<string> = { accepts: "text", parse: (value) => value };
export const password: Kind<string> = { ...text, secret: true, verbatim: true };

export function oneOf<const Choice extends string>(...choices: Choice[]): Kind<Choice> {
  return {
    accepts: `one of ${choices.join(", ")}`,
    parse: (value) => choices.find((choice) => choice === value.toLowerCase()),
  };
}

export const host: Kind<string> = {
  accepts: "a host name or an IP address",
  parse: (value) => /^\[?([\w.-]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*)\]?$/i.exec(value)?.[1],
};

export const optionalAddress: Kind<ListenAddress | null> = {
  accepts: "host:port, or nothing to turn it off",
  emptyMeansOff: true,
  parse(value) {
    if (value === "") return null;
    const [, hostText = "", portText = ""] = /^(.+):(\d+)$/.exec(value) ?? [];
    const address = { host: host.parse(hostText), port: port.parse(portText) };
    return address.host === undefined || address.port === undefined ? undefined : (address as ListenAddress);
  },
};

/** Comma-separated entries, each once. */
export function listOf<Entry>(accepts: string, parseEntry: (text: string) => Entry | undefined): Kind<Entry[]> {
  return {
    accepts,
    parse(value) {
      const entries = value.split(",").flatMap((entry) => (entry.trim() === "" ? [] : [parseEntry(entry.trim())]));
      return entries.length > 0 && entries.every((entry) => entry !== undefined) ? [...new Set(entries)] : undefined;
    },
  };
}

export function httpUrl(value: string): URL | undefined {
  // An unescaped "/", "?" or "#" in credentials would make part of them the host, which is called and logged.
  return (/^https?:\/\/[^/?#\\\s]+([/?][^@#\s]*)?$/i.test(value) && URL.parse(value)) || undefined;
}

export const httpUrls: Kind<string[]> = {
  ...listOf(
    "http:// or https:// URLs, separated by commas, with special characters in credentials percent-encoded",
    (entry) => httpUrl(entry)?.href,
  ),
  secret: true,
};

/** A path after `file:` may be relative, and is taken as it is typed. */
function fileUrl(value: string): URL | undefined {
  const [, path] = /^(?:file:(?!\/\/)|(?=\.{0,2}\/))(.+)$/i.exec(value) ?? [];
  if (path) return pathToFileURL(path);
  return (/^file:\/\/(localhost)?\//i.test(value) && URL.parse(value)) || undefined;
}

export const sourceUrls: Kind<string[]> = {
  ...listOf(
    "http://, https:// or file: URLs, separated by commas, with special characters in credentials percent-encoded",
    (entry) => (httpUrl(entry) ?? fileUrl(entry))?.href,
  ),
  secret: true,
};

export const databaseUrl: Kind<string> = {
  accepts: "a postgres://user:password@host:port/database URL, with special characters percent-encoded",
  secret: true,
  parse(value) {
    // An unescaped "/", "?" or "#" in a password would make part of it the host, which errors name.
    const [, hosts] = /^postgres(?:ql)?:\/\/(?:[^/?#]*@)?([^/?#@]*)(?:\/[^@?#]*)?(?:\?[^#@]*)?$/i.exec(value) ?? [];
    return hosts?.split(",").every((entry) => URL.canParse(`postgres://${entry}`)) ? value : undefined;
  },
};

export const origins: Kind<string[]> = listOf(
  "origins such as https://wallet.example, separated by commas, or *",
  (entry) => {
    const url = httpUrl(entry);
    if (entry === "*") return entry;
    return url && url.href === `${url.origin}/` && !entry.includes("*") ? url.origin : undefined;
  },
);

export const hash: Kind<string> = {
  accepts: "64 hex digits",
  parse: (value) => (/^[0-9a-f]{64}$/i.test(value) ? value.toLowerCase() : undefined),
};
