// Sorts the driver's errors into those that pass, those that the operator must mend, and bugs.
import postgres, { type PostgresError } from "postgres";
import { codeOf, FatalError, messageOf, PassingError } from "../runtime/errors.ts";

/** SQLSTATEs, and whole classes of them by their first two characters. */
const PASSING_STATES = [
  "08", // a lost connection
  "25006", // read-only, as after a fail-over
  "25P03", // idle in a transaction for too long
  "25P04", // a transaction's timeout
  "40", // a deadlock, a serialization failure, a conflict with recovery
  "53", // a full disk, no memory, too many connections
  "55", // a lock that is not to be had, a server in recovery
  "57", // a timeout, a server that starts or stops
  "58", // an I/O error
];

const NOT_PROVISIONED = "provision it as docs/database.md says";
const ADVICE: Record<string, string> = {
  "28": "check the user and the password",
  "3D000": `create it, and ${NOT_PROVISIONED}`,
  "3F000": NOT_PROVISIONED,
  "42501": `check the user, or ${NOT_PROVISIONED}`,
  "42P01": "run migrate, or restore a backup if the table was dropped",
  XX001: "restore a backup",
  XX002: "rebuild the index with REINDEX",
};

const LOST_CONNECTION = new Set([
  "CONNECTION_CLOSED",
  "CONNECTION_DESTROYED",
  "CONNECTION_ENDED",
  "CONNECT_TIMEOUT",
  "QUERY_TIMEOUT",
  "CANCEL_UNANSWERED",
  // The stream of a COPY whose connection has gone.
  "ERR_STREAM_DESTROYED",
  "ERR_STREAM_PREMATURE_CLOSE",
]);

const PROTOCOL_VIOLATION = "08P01";
// PgBouncer gives all of its errors that one state.
const POOLER_REFUSAL = /authentication failed|no such (database|user)|unsupported startup|SSL required|not allowed/i;
const SECURITY_REFUSAL = /CERT|SSL|TLS|SIGNATURE|^(UNABLE_TO|AUTH|SASL|CHANNEL_BINDING|INVALID_(CA|PURPOSE))/;

/** A PassingError or a FatalError in one line, without the detail, which can quote a row. A bug comes back as it is. */
export function classify(error: unknown): unknown {
  if (error instanceof PassingError) return error;
  if (!(error instanceof postgres.PostgresError)) {
    return LOST_CONNECTION.has(codeOf(error) ?? "") ? unreachable(error) : error;
  }
  const message = `the database reports an error: ${error.message}`;
  if (passes(error)) return new PassingError(message, error.code);
  const advice = ADVICE[error.code] ?? ADVICE[error.code.slice(0, 2)];
  return advice ? new FatalError(`${message}; ${advice}`) : error;
}

/** The same for an error in connecting, where no query of ours can be at fault. */
export function classifyConnecting(error: unknown): unknown {
  const known = classify(error);
  const code = codeOf(error);
  if (known instanceof FatalError || known instanceof PassingError || code === undefined) return known;
  const refused = error instanceof postgres.PostgresError || SECURITY_REFUSAL.test(code);
  return refused ? new FatalError(`cannot connect to the database: ${messageOf(error)}`) : unreachable(error);
}

function passes({ code, routine, message }: PostgresError): boolean {
  // Only PostgreSQL itself names a routine.
  if (code === PROTOCOL_VIOLATION) return routine === undefined && !POOLER_REFUSAL.test(message);
  // A prepared statement that a migration has outdated.
  if (routine === "RevalidateCachedQuery") return true;
  return PASSING_STATES.some((state) => code.startsWith(state));
}

function unreachable(error: unknown): PassingError {
  return new PassingError(`the database is unreachable: ${messageOf(error)}`, String(codeOf(error)));
}
