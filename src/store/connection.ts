import { unescape as percentDecode } from "node:querystring";
import postgres, { type ISql, type Sql } from "postgres";
import { FatalError, messageOf } from "../errors.ts";

/** A pool, a transaction or a reserved connection. */
export type Queryable = ISql;
export type Pool = Sql;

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
  session: Record<string, string | number>;
  /** Gives up on a query after this long, which also catches a server that has gone silent. */
  queryTimeoutMs?: number;
}

/** Connects on first use. */
export function openPool({ url, ...parts }: DatabaseAddress, options: PoolOptions): Pool {
  const password = parts.password ?? percentDecode(/^[^/]*\/\/[^:/?]*:([^/?]*)@/.exec(url ?? "")?.[1] ?? "");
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
    connection: { TimeZone: "UTC", DateStyle: "ISO", jit: "off", ...options.session },
  };
  return url === undefined ? postgres(settings) : postgres(url, settings);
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

/** A database error that is already put into words. */
export class DescribedError extends Error {
  constructor(
    message: string,
    readonly code: unknown,
  ) {
    super(message);
  }
}

/** One line for the log. It leaves out the error's detail, which can quote a row. */
export function describeDatabaseError(error: unknown): string {
  if (error instanceof DescribedError || error instanceof FatalError) return error.message;
  const rejected = error instanceof postgres.PostgresError;
  return `the database ${rejected ? "reports an error" : "is unreachable"}: ${messageOf(error)}`;
}

/** Groups errors, so that each kind is logged once. */
export function kindOfDatabaseError(error: unknown): string {
  return String((error as { code?: unknown }).code ?? (error as object).constructor.name);
}

export function hasSqlState(error: unknown, code: string): boolean {
  return error instanceof postgres.PostgresError && error.code === code;
}

/** An error on its way out of a Worker, where it would lose its class and code. */
export type Failure = { failure: { message: string; code: string; fatal: boolean } };

export function asFailure(error: unknown): Failure {
  return {
    failure: {
      message: describeDatabaseError(error),
      code: kindOfDatabaseError(error),
      fatal: error instanceof FatalError,
    },
  };
}

export function unlessFailure<Result extends object>(result: Result | Failure): Result {
  if (!("failure" in result)) return result;
  const { message, code, fatal } = result.failure;
  throw fatal ? new FatalError(message) : new DescribedError(message, code);
}
