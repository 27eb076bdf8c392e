import postgres, { type ISql, type PendingQuery, type Row, type Sql } from "postgres";
import {
  codeOf,
  FatalError,
  messageOf,
  type PackedError,
  PassingError,
  packError,
  stackOf,
  unpackError,
} from "../runtime/errors.ts";
import { connector, type SessionSettings } from "./connector.ts";
import { passwordIn, readDatabaseUrl } from "./database-url.ts";
import { classify } from "./faults.ts";

/** A pool, a transaction or a reserved connection. */
export type Queryable = ISql;
export type Pool = Sql;
/** A query that has not been sent yet, or a part of one. */
export type Statement = PendingQuery<Row[]>;

/** A URL, or its parts where they may hold any character. Plain data, so a Worker can be given it. */
export interface DatabaseAddress {
  url?: string;
  host?: string;
  port?: number;
  /** The path of a Unix socket. */
  path?: string;
  database?: string;
  user?: string;
  password?: string;
}

export interface PoolOptions {
  max: number;
  /** The server's settings for these connections. */
  session: SessionSettings;
  /** Gives up on a query after this long, which also catches a server that has gone silent. */
  queryTimeoutMs?: number;
}

/** Connects on first use. */
export function openPool({ url, ...parts }: DatabaseAddress, options: PoolOptions): Pool {
  const password = parts.password ?? passwordIn(url ?? "");
  const parsed = url === undefined ? undefined : readDatabaseUrl(url);
  const { application_name, ...session } = options.session;
  const settings = {
    ...parts,
    ...(/\P{ASCII}/u.test(password) && { password: () => asScramHashesIt(password) }),
    max: options.max,
    connect_timeout: 5,
    query_timeout: (options.queryTimeoutMs ?? 0) / 1000,
    cancel_timeout: 1,
    // Callers have their own backoff; the driver's would add up to 20 s after an outage.
    backoff: () => 0.1,
    fetch_types: false,
    onnotice: () => {},
    // A pooler accepts these three at the start, and no others.
    connection: {
      TimeZone: "UTC",
      DateStyle: "ISO",
      ...(application_name && { application_name: `${application_name}` }),
    },
    open: connector({ jit: "off", ...session }, parsed),
  };
  if (!parsed) return postgres(settings);
  try {
    return postgres(parsed.url, settings);
  } catch (error) {
    throw new FatalError(`in the database URL, ${messageOf(error)}`);
  }
}

// The server normalises a password before it hashes it, or takes it as it is where that fails. The driver does neither.
async function asScramHashesIt(password: string): Promise<string> {
  const { saslprep } = await import("@mongodb-js/saslprep");
  try {
    return saslprep(password) || password;
  } catch {
    return password;
  }
}

/** For the log: one line for a fault of the database, and the stack for a bug. */
export function describeDatabaseError(error: unknown): string {
  const fault = classify(error);
  const isBug = !(fault instanceof PassingError || fault instanceof FatalError);
  return isBug ? `unexpected error: ${stackOf(error)}` : fault.message;
}

/** Groups errors, so that each kind is logged once. */
export function kindOfDatabaseError(error: unknown): string {
  return codeOf(error) ?? (error instanceof Error ? error.constructor.name : typeof error);
}

export function hasSqlState(error: unknown, code: string): boolean {
  return error instanceof postgres.PostgresError && error.code === code;
}

/** The error of a Worker's work on the database, on its way to the main thread. */
export type Failure = { failure: PackedError };

export function asFailure(error: unknown): Failure {
  return { failure: packError(classify(error)) };
}

export function unlessFailure<Result extends object>(result: Result | Failure): Result {
  if ("failure" in result) throw unpackError(result.failure);
  return result;
}
