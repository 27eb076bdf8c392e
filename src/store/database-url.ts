// Reads a URL's parameters as libpq does. The driver would send those that it does not know to the server.
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import type { ConnectionOptions, SecureVersion } from "node:tls";
import { FatalError, messageOf } from "../runtime/errors.ts";

export type Encryption = ConnectionOptions | false;

export interface DatabaseUrl {
  /** With only the parameters that the driver reads as libpq does, and settings for the server. */
  url: string;
  /** The driver's options for what was taken out. */
  driverOptions: Record<string, unknown>;
  /** The ways to connect over TCP, in the order to try them. */
  encryptions: Encryption[];
}

type Take = (name: string) => string | undefined;

/** Tuning that bears on nothing here: queries have deadlines of their own, text is UTF-8, and there is no GSSAPI. */
const WITHOUT_EFFECT = [
  "keepalives_interval",
  "keepalives_count",
  "tcp_user_timeout",
  "client_encoding",
  "fallback_application_name",
  "sslcompression",
  "krbsrvname",
  "gsslib",
  "gssdelegation",
  "max_protocol_version",
  "load_balance_hosts",
];

/** What the driver cannot do, with the values that do not ask for it. */
const UNSUPPORTED: Record<string, string[]> = {
  gssencmode: ["disable", "prefer"],
  min_protocol_version: ["3.0"],
  replication: ["0", "false", "off", "no"],
  requirepeer: [],
  service: [],
  sslcertmode: ["allow"],
  sslcrl: [],
  sslcrldir: [],
  sslkeylogfile: [],
};

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const TLS_VERSIONS: SecureVersion[] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];

export function readDatabaseUrl(url: string): DatabaseUrl {
  const [, base = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  // To libpq a plus is a plus.
  const parameters = new Map(new URLSearchParams(query.replaceAll("+", "%2B")));
  const take: Take = (name) => {
    const value = parameters.get(name);
    parameters.delete(name);
    return value || undefined;
  };
  for (const name of WITHOUT_EFFECT) take(name);
  for (const [name, harmless] of Object.entries(UNSUPPORTED)) {
    const value = take(name);
    if (value !== undefined && !harmless.includes(value)) refuse(`${name} is not supported`);
  }
  // The driver forgets the port once a parameter names the host.
  const port = /:(\d+)(?:\/[^/@]*)?$/.exec(base)?.[1];
  if (port && parameters.has("host") && !parameters.has("port")) parameters.set("port", port);
  const driverOptions = readDriverOptions(take);
  const encryptions = readEncryptions(take);
  return { url: `${base}?${new URLSearchParams([...parameters])}`, driverOptions, encryptions };
}

export function passwordIn(url: string): string {
  return percentDecode(/^[^/]*\/\/[^:/?]*:([^/?]*)@/.exec(url)?.[1] ?? "");
}

function readDriverOptions(take: Take): Record<string, unknown> {
  const wholeNumber = (name: string): number | undefined => {
    const value = take(name);
    if (value !== undefined && !/^\d+$/.test(value)) refuse(`${name} must be a whole number`);
    return value === undefined ? undefined : Number(value);
  };
  const idleSeconds = wholeNumber("keepalives_idle") || undefined;
  const addresses = take("hostaddr")?.split(",");
  const options = {
    keep_alive: wholeNumber("keepalives") === 0 ? 0 : idleSeconds,
    connect_timeout: wholeNumber("connect_timeout") || undefined,
    passfile: take("passfile"),
    socket:
      addresses &&
      (({ host: hosts }: { host: string[] }, host: string, port: number) =>
        connect({ host: addresses[hosts.indexOf(host)] || host, port, noDelay: true })),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

function readEncryptions(take: Take): Encryption[] {
  const setting: Take = (name) => take(name) ?? (process.env[`PG${name.toUpperCase()}`] || undefined);
  const [root, certificate, key] = [setting("sslrootcert"), setting("sslcert"), setting("sslkey")];
  const [ssl, requireSsl] = [take("ssl"), take("requiressl")];
  const olderSpelling = requireSsl === "1" ? "require" : ssl && ({ true: "verify-full", false: "disable" }[ssl] ?? ssl);
  // Whoever names a certificate does not mean to go without TLS.
  const implied = root === "system" ? "verify-full" : (root ?? certificate) ? "require" : "prefer";
  const mode = take("sslmode") ?? olderSpelling ?? setting("sslmode") ?? implied;
  const version = (name: string): SecureVersion | undefined => {
    const value = take(name) as SecureVersion | undefined;
    return value && !TLS_VERSIONS.includes(value) ? refuse(`${name} must be one of ${TLS_VERSIONS.join(", ")}`) : value;
  };
  const tuning = {
    passphrase: take("sslpassword"),
    minVersion: version("ssl_min_protocol_version"),
    maxVersion: version("ssl_max_protocol_version"),
    ...(take("sslsni") === "0" && { servername: undefined }),
  };
  if (!SSL_MODES.includes(mode)) refuse(`sslmode must be one of ${SSL_MODES.join(", ")}`);
  if (root === "system" && mode !== "verify-full") refuse("sslrootcert=system needs sslmode=verify-full");
  if (mode === "disable") return [false];

  const ca = root === "system" ? undefined : readPem("sslrootcert", root, "root.crt");
  const tls: ConnectionOptions = {
    ...tuning,
    ca,
    cert: readPem("sslcert", certificate, "postgresql.crt"),
    key: readPem("sslkey", key, "postgresql.key"),
    rejectUnauthorized: ca !== undefined || mode.startsWith("verify"),
    // A public authority vouches for anyone, so without one's own the name is always checked.
    ...(ca && mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
  if (mode === "allow") return [false, tls];
  return mode === "prefer" ? [tls, false] : [tls];
}

function readPem(name: string, path: string | undefined, usualName: string): string | undefined {
  const usualPath = join(homedir(), ".postgresql", usualName);
  if (path === undefined && !existsSync(usualPath)) return undefined;
  let pem: string;
  try {
    pem = readFileSync(path ?? usualPath, "utf8");
  } catch (error) {
    refuse(`${name} cannot be read: ${messageOf(error)}`);
  }
  return pem.includes("-----BEGIN") ? pem : refuse(`${name} is not a PEM file`);
}

function refuse(problem: string): never {
  throw new FatalError(`in the database URL, ${problem}`);
}
