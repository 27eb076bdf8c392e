import {
  databaseUrl,
  flag,
  hash,
  host,
  httpUrls,
  integer,
  type Kind,
  listOf,
  milliseconds,
  oneOf,
  optionalAddress,
  origins,
  password,
  port,
  rate,
  sourceUrls,
  text,
} from "./kinds.ts";

export interface Setting<Value = unknown> {
  kind: Kind<Value>;
  /** As it would be typed. */
  default?: string;
  about: string;
}

function setting<Value>(kind: Kind<Value>, fallback: string | number | boolean, about: string) {
  return { kind, default: String(fallback), about };
}

function optional<Value>(kind: Kind<Value>, about: string) {
  return { kind, about };
}

const pace: Kind<number> = { accepts: "a number above 0", parse: (value) => rate.parse(value) || undefined };

const METRICS = "Address for Prometheus's /metrics. Keep it private.";

/** Every setting. `.env.example`, the table in the docs and each command's `--help` are made from this. */
export const GROUPS = {
  Node: {
    BLURT_RPC_URL: optional(
      httpUrls,
      "The node to read, or several for fail-over. The API uses it for the head block.",
    ),
    BLURT_RPC_TIMEOUT_MS: setting(
      milliseconds,
      10_000,
      "Deadline of one request, body included. It grows if a block keeps timing out.",
    ),
    BLURT_RPC_PUBLIC_RPS: setting(
      pace,
      10,
      "Requests per second from one process to a public node. Local nodes are not paced.",
    ),
  },
  Database: {
    WALLET_DATA_DIR: setting(text, ".data", "Where the embedded database keeps its files."),
    INDEXER_DATABASE_URL: optional(databaseUrl, "The database for writers. Without it they connect as wallet_writer."),
    API_DATABASE_URL: optional(
      databaseUrl,
      "The database for the API; a hot standby will do. Without it the API connects as wallet_api_reader.",
    ),
    WALLET_WRITER_PASSWORD: optional(password, "Password of the wallet_writer role."),
    WALLET_API_READER_PASSWORD: optional(password, "Password of the wallet_api_reader role."),
    POSTGRES_DB: setting(text, "wallet", "Name of the database."),
    DB_BIND_HOST: setting(host, "127.0.0.1", "Address of the database. Keep it private."),
    DB_BIND_PORT: setting(port, 5432, "Port of the database."),
    POSTGRES_USER: setting(text, "postgres", "Superuser of the PostgreSQL container. No command connects as it."),
    POSTGRES_PASSWORD: optional(password, "That superuser's password."),
    INDEXER_DATABASE_TIMEOUT_MS: setting(milliseconds, 30_000, "A slower write is retried on a new connection."),
  },
  Indexer: {
    INDEXER_START_BLOCK: setting(
      integer(0),
      0,
      "The first block to index; 0 is the start of the chain. An indexer that is already past it carries on.",
    ),
    INDEXER_TRAIL_BLOCKS: setting(
      integer(0),
      2,
      "How many blocks to stay behind the newest irreversible block, or the head.",
    ),
    INDEXER_TARGET_IRREVERSIBLE: setting(
      flag,
      true,
      "Index only irreversible blocks. With false, follow the head and undo forks, which needs the account_history plugin.",
    ),
    INDEXER_MAX_FORK_DEPTH: setting(integer(0), 25, "The deepest fork to undo. A deeper one stops the indexer."),
    INDEXER_POLL_INTERVAL_MS: setting(milliseconds, 3000, "Wait between polls once caught up."),
    INDEXER_HEALTH_ADDR: setting(optionalAddress, "127.0.0.1:8093", "Address of the liveness endpoint."),
    INDEXER_HEALTH_MAX_STALL_MS: setting(
      milliseconds,
      120_000,
      "Liveness fails after this long without progress. Migrations are exempt.",
    ),
    INDEXER_METRICS_ADDR: setting(optionalAddress, "", METRICS),
  },
  Ledger: {
    LEDGER_ENABLED: setting(flag, true, "Whether the indexer keeps the ledger."),
    LEDGER_GENESIS_FILE: optional(
      text,
      "blurtd's snapshot.json, needed only once. Without it, balances are estimated.",
    ),
  },
  Sealing: {
    PROOF_SEALING: setting(flag, true, "Whether the indexer seals history and signs checkpoints."),
    PROOF_KEY_FILE: optional(text, "The signing key, made at the first run. Without it, proof-key in WALLET_DATA_DIR."),
    PROOF_SEGMENT_BLOCKS: setting(
      integer(1, 28_800),
      1200,
      "Blocks in a segment. Operators must use the same size to agree, and a change seals everything again. If unset, a database keeps its size, and a new one takes its peers'.",
    ),
    PROOF_KEPT_CHECKPOINTS: setting(integer(1, 1000), 24, "How many recent checkpoints can prove accounts."),
  },
  Trust: {
    PROOF_TRUSTED_KEYS: optional(
      listOf("keys of 64 hex digits, separated by commas", hash.parse),
      "The publicKey of each operator that verify and catchup trust.",
    ),
    PROOF_THRESHOLD: setting(integer(1), 1, "How many of them must have signed a checkpoint."),
    PROOF_CHAIN_ID: optional(hash, "Refuse a checkpoint of any other chain, even under a trusted key."),
    CATCHUP_PEER_URLS: optional(sourceUrls, "The peers' APIs and the archives that history is loaded from."),
  },
  Backfill: {
    BACKFILL_RPC_URLS: optional(httpUrls, "The nodes that share the load. Without it, those of BLURT_RPC_URL."),
    BACKFILL_RPC_TIMEOUT_MS: setting(milliseconds, 30_000, "Deadline of one request, body included."),
    BACKFILL_START_BLOCK: setting(integer(0), 1, "The first block to load."),
    BACKFILL_END_BLOCK: setting(integer(0), 0, "The last block to load; 0 is the last irreversible block."),
    BACKFILL_SHARD_SIZE: setting(
      integer(1),
      10_000,
      "Blocks in a shard. A worker leases up to eight light shards at once.",
    ),
    BACKFILL_BATCH_SIZE: setting(
      integer(1, 10_000),
      100,
      "The most blocks in one request. It shrinks if a node refuses.",
    ),
    BACKFILL_WORKERS: setting(
      integer(1, 256),
      6,
      "Shards loaded at once. They share one thread and two database connections for every two cores.",
    ),
    BACKFILL_GIVE_UP_MS: setting(
      milliseconds,
      60_000,
      "Exit, naming the missing blocks, when no node has supplied any for this long.",
    ),
    BACKFILL_METRICS_ADDR: setting(optionalAddress, "", METRICS),
  },
  API: {
    API_BIND_HOST: setting(host, "127.0.0.1", "Address of the API. Keep it private, behind a proxy."),
    API_BIND_PORT: setting(port, 8090, "Port of the API."),
    GRPC_BIND_HOST: setting(host, "127.0.0.1", "Address of the gRPC API. It has no TLS of its own."),
    GRPC_BIND_PORT: setting(
      port,
      8092,
      "Its port. If it is not set and the default is taken, the API runs without gRPC.",
    ),
    WALLET_API_DEFAULT_LIMIT: setting(integer(1, 10_000), 50, "Page size when a request names none."),
    WALLET_API_MAX_LIMIT: setting(integer(1, 10_000), 200, "Largest page; a larger limit is cut to it."),
    WALLET_API_MAX_RANGE_DAYS: setting(
      integer(1),
      366,
      "Longest period that a request with both from and to may span.",
    ),
    WALLET_API_ALLOW_PARTIAL: setting(
      flag,
      false,
      "Answer from the stored blocks even when a request reaches before or after them.",
    ),
    WALLET_API_STATEMENT_TIMEOUT_MS: setting(milliseconds, 5000, "Deadline of one database query."),
    WALLET_API_DB_MAX_CONNS: setting(
      integer(1, 1000),
      10,
      "Database connections of one API process, shared among its threads.",
    ),
    WALLET_API_REQUEST_TIMEOUT_MS: setting(
      milliseconds,
      10_000,
      "Deadline of one request. Its query is cancelled with it. A stream whose reader stalls this long is dropped.",
    ),
    WALLET_API_RATE_RPS: setting(rate, 10, "Sustained requests per second for one client; 0 is no limit."),
    WALLET_API_RATE_BURST: setting(integer(1), 20, "Requests that a client may send at once."),
    WALLET_API_MAX_INFLIGHT: setting(
      integer(0),
      64,
      'Requests in progress before the next gets "server busy"; 0 is no limit.',
    ),
    WALLET_API_MAX_STREAMS: setting(integer(0), 2000, "Exports and live streams open at once; 0 is no limit."),
    WALLET_API_MAX_STREAMS_PER_CLIENT: setting(integer(0), 8, "Exports and live streams open at once for one client."),
    WALLET_API_TRUST_PROXY: setting(
      flag,
      false,
      "Read the client's address from X-Forwarded-For. Use it only behind a proxy that appends that address.",
    ),
    WALLET_API_TRUSTED_PROXY_HOPS: setting(
      integer(0, 16),
      0,
      "How many proxies are in front. Above 0, WALLET_API_TRUST_PROXY defaults to true.",
    ),
    WALLET_API_ALLOWED_ORIGINS: optional(origins, "Origins whose pages may call the API (CORS)."),
    WALLET_API_THREADS: setting(
      integer(1, 64),
      1,
      "Threads that share the port and the limits, on Linux. Use one for each core.",
    ),
    WALLET_API_CACHE_MB: setting(
      integer(0, 65_536),
      96,
      "Memory for remembered answers, over all threads. 0 turns it off.",
    ),
    WALLET_API_ENABLE_CONFIG: setting(flag, false, "Serve /v2/config."),
    WALLET_API_ENABLE_DATABASE: setting(flag, false, "Serve /v2/database."),
    WALLET_API_METRICS_ADDR: setting(optionalAddress, "", METRICS),
  },
  Relay: {
    RELAY_BIND_HOST: setting(
      host,
      "127.0.0.1",
      "Address of the relay. It also takes the API's settings for rate, proxy, deadline and CORS.",
    ),
    RELAY_BIND_PORT: setting(port, 8095, "Port of the relay."),
    RELAY_GRPC_PORT: optional(port, "The relay's gRPC port, if any."),
  },
  Logs: {
    LOG_LEVEL: setting(oneOf("debug", "info", "warn", "error", "silent"), "info", "The lowest level that is logged."),
  },
} as const satisfies Record<string, Record<string, Setting>>;

export type Group = keyof typeof GROUPS;

type Merged<Union> = (Union extends unknown ? (part: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type Schema = Merged<(typeof GROUPS)[Group]>;

export type SettingName = keyof Schema;

export type Settings = {
  readonly [Name in SettingName]: Schema[Name] extends { kind: Kind<infer Value> }
    ? Value | (Schema[Name] extends { default: string } ? never : undefined)
    : never;
} & {
  /** The settings that were given, as opposed to defaulted. */
  readonly given: ReadonlySet<SettingName>;
};

export function settingsOf(...groups: Group[]): [SettingName, Setting][] {
  return groups.flatMap((group) => Object.entries(GROUPS[group]) as [SettingName, Setting][]);
}

export const ALL_GROUPS = Object.keys(GROUPS) as Group[];
