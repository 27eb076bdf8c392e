// Opens a pool's connections. PgBouncer refuses settings in the startup message, so they are set by a first query.
// The driver has no public hook for that: this file, alone, uses the inner parts of the version that we pin.
import { codeOf, FatalError, PassingError } from "../runtime/errors.ts";
import type { DatabaseUrl, Encryption } from "./database-url.ts";
import { classifyConnecting } from "./faults.ts";

export type SessionSettings = Record<string, string | number>;

interface DriverOptions {
  path?: string | false;
  ssl: unknown;
  connect_timeout: number;
}

/** The driver destroys these sockets when its pool ends. */
interface Opening {
  sockets: Set<Link["socket"]>;
}

/** A connection that has logged in, and that the pool does not have yet. */
interface Link {
  backend: { pid: number };
  socket: {
    ondata(bytes: Buffer): void;
    onclose(): void;
    write(bytes: Buffer): void;
    end(bytes: Buffer): void;
    destroy(): void;
  };
}

type Open = (options: DriverOptions, opening: Opening, firstHost: number) => Promise<Link>;

const driverPart = (file: string) => require(Bun.fileURLToPath(new URL(file, import.meta.resolve("postgres"))));
const logIn: Open = driverPart("startup.js").open;
const protocol = driverPart("protocol.js");
const { Errors } = driverPart("errors.js");

const [DATA_ROW, ERROR, READY] = Buffer.from("DEZ");
const FIRST_VALUE_OFFSET = 11;
/** The server has no TLS, or its pg_hba.conf wants the other choice. */
const WRONG_ENCRYPTION = ["SSL_NOT_SUPPORTED", "28000"];

/** The driver's `open` option. It costs one round trip for each connection, and none for a query. */
export function connector(settings: SessionSettings, url?: DatabaseUrl): Open {
  const setAll = `select ${Object.entries(settings).map(([name, value]) => `set_config(${quote(name)}, ${quote(value)}, false)`)}`;
  let poolerChecked: Promise<void> | undefined;

  return async (given, opening, firstHost) => {
    const options = { ...given, ...url?.driverOptions };
    const encryptions = options.path ? [false as const] : (url?.encryptions ?? [options.ssl as Encryption]);
    const open = (): Promise<Link> => logInAnyWay(encryptions, (ssl) => logIn({ ...options, ssl }, opening, firstHost));
    const ask = (link: Link, query: string) => firstValue(link, query, opening, options.connect_timeout);
    let link: Link | undefined;
    try {
      link = await open();
      // A pooler makes up the process id. Nothing is set through one until the session is known to be ours alone.
      if ((await ask(link, `${setAll} where pg_backend_pid() = ${link.backend.pid}`)) !== undefined) return link;
      poolerChecked ??= refuseSharedSessions(link, open, ask).catch((error) => {
        poolerChecked = undefined;
        throw error;
      });
      await poolerChecked;
      await ask(link, setAll);
      return link;
    } catch (error) {
      link?.socket.destroy();
      throw classifyConnecting(error);
    }
  };
}

async function logInAnyWay(
  [first = false, ...others]: Encryption[],
  open: (ssl: Encryption) => Promise<Link>,
): Promise<Link> {
  try {
    return await open(first);
  } catch (error) {
    if (others.length === 0 || !WRONG_ENCRYPTION.includes(codeOf(error) ?? "")) throw error;
    return logInAnyWay(others, open).catch((next) => {
      throw codeOf(next) === "SSL_NOT_SUPPORTED" ? error : next;
    });
  }
}

/** In session mode each of two clients keeps a server process of its own, in whatever order they ask. */
async function refuseSharedSessions(
  one: Link,
  open: () => Promise<Link>,
  ask: (link: Link, query: string) => Promise<string | undefined>,
): Promise<void> {
  const other = await open();
  try {
    const clients = new Map<string | undefined, Link>();
    for (const link of [one, other, other, one, one, other, one]) {
      const pid = await ask(link, "select pg_backend_pid()");
      if ((clients.get(pid) ?? link) !== link || clients.set(pid, link).size > 2) {
        throw new FatalError(
          "the database is behind a pooler in transaction mode, where timeouts would not hold: set pool_mode = session, or connect directly",
        );
      }
    }
  } finally {
    other.socket.end(protocol.Terminate());
  }
}

/** Undefined if the query gives no row. */
function firstValue({ socket }: Link, query: string, opening: Opening, seconds: number): Promise<string | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<string | undefined>();
  const lost = (how: string, code: string) => () =>
    reject(new PassingError(`the database is unreachable: ${how}`, code));
  const timer = setTimeout(lost(`no answer within ${seconds} s of logging in`, "CONNECT_TIMEOUT"), seconds * 1000);
  let value: string | undefined;
  const read = (type: number, bytes: Buffer, start: number, end: number): void => {
    if (type === DATA_ROW) value = bytes.toString("utf8", start + FIRST_VALUE_OFFSET, end);
    else if (type === ERROR) reject(Errors.postgres(protocol.error(bytes, start, end)));
    else if (type === READY) resolve(value);
  };
  const frames = protocol.Frames(read, false, reject);
  socket.ondata = (bytes) => frames.push(Buffer.from(bytes));
  socket.onclose = lost("it closed the connection", "CONNECTION_CLOSED");
  opening.sockets.add(socket);
  socket.write(protocol.Query(query));
  return promise.finally(() => {
    clearTimeout(timer);
    opening.sockets.delete(socket);
  });
}

function quote(value: string | number): string {
  return `'${String(value).replaceAll("'", "''")}'`;
}
