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

const METRICS = "Where this role serves Prometheus metrics, at /metrics. Keep it private.";

/** Every setting. `.env.example`, the table in the docs and each command's `--help` are made from this. */
export const GROUPS = {
  Node: {
    BLURT_RPC_URL: optional(
      httpUrls,
      "The node to read, or several for fail-over. The indexer needs it; the API uses it for the head block.",
    ),
    BLURT_RPC_TIMEOUT_MS: setting(
      milliseconds,
      10_000,
      "Deadline of one request, body included. It grows for a block that keeps missing it.",
    ),
    BLURT_RPC_PUBLIC_RPS: setting(
      pace,
      10,
      "Requests per second that one process sends a public node. A node on this machine or a private network is not paced.",
    ),
  },
  Database: {
    WALLET_DATA_DIR: setting(
      text,
      ".data",
      "Where the embedded PostgreSQL keeps its files. It is used when no other database setting is given.",
    ),
    INDEXER_DATABASE_URL: optional(
      databaseUrl,
      "The database for writers. Without it they connect as wallet_writer, with the settings below.",
    ),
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
    INDEXER_DATABASE_TIMEOUT_MS: setting(
      milliseconds,
      30_000,
      "A write that takes longer is dropped, and tried again on a new connection.",
    ),
  },
  Indexer: {
    INDEXER_START_BLOCK: setting(
      integer(0),
      0,
      "The first block to index; 0 is the start of the chain. A later checkpoint wins.",
    ),
    INDEXER_TRAIL_BLOCKS: setting(integer(0), 2, "How many blocks to stay behind the target."),
    INDEXER_TARGET_IRREVERSIBLE: setting(
      flag,
      true,
      "Index only irreversible blocks. With false, follow the head and undo forks, which needs a chainbase node.",
    ),
    INDEXER_MAX_FORK_DEPTH: setting(integer(0), 25, "The deepest fork to undo. A deeper one stops the indexer."),
    INDEXER_POLL_INTERVAL_MS: setting(milliseconds, 3000, "Wait between polls once caught up."),
    INDEXER_HEALTH_ADDR: setting(optionalAddress, "127.0.0.1:8093", "Address of the liveness endpoint."),
    INDEXER_HEALTH_MAX_STALL_MS: setting(
      milliseconds,
      120_000,
      "Liveness fails after this long without progress. A migration is progress.",
    ),
    INDEXER_METRICS_ADDR: setting(optionalAddress, "", METRICS),
  },
  Ledger: {
    LEDGER_ENABLED: setting(
      flag,
      true,
      "Whether the indexer keeps the ledger: every account's balances at every block.",
    ),
    LEDGER_GENESIS_FILE: optional(
      text,
      "The chain's opening balances: blurtd's snapshot.json. It is stored, so it is needed only once. Without it, balances are estimated.",
    ),
  },
  Sealing: {
    PROOF_SEALING: setting(flag, true, "Whether the indexer seals history and signs checkpoints."),
    PROOF_KEY_FILE: optional(text, "The signing key, made at the first run. Without it, proof-key in WALLET_DATA_DIR."),
    PROOF_SEGMENT_BLOCKS: setting(
      integer(1, 28_800),
      1200,
      "Blocks in a segment. Operators can agree only if theirs is the same; a change seals everything again. If it is not set, a database keeps the size that it has, and a new one takes its peers' at a catch-up.",
    ),
    PROOF_KEPT_CHECKPOINTS: setting(integer(1, 1000), 24, "How many recent checkpoints keep their account tree."),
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
      "Blocks in a shard, the unit that workers lease. Light shards from a fast node are leased up to eight at a time.",
    ),
    BACKFILL_BATCH_SIZE: setting(
      integer(1, 10_000),
      100,
      "The most blocks in one request. Each node's own limit is learned.",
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
    WALLET_API_RATE_RPS: setting(rate, 10, "Requests per second that one client may keep up; 0 is no limit."),
    WALLET_API_RATE_BURST: setting(integer(1), 20, "Requests that a client may send at once."),
    WALLET_API_MAX_INFLIGHT: setting(
      integer(0),
      64,
      'Requests in hand before the next gets "server busy"; 0 is no limit.',
    ),
    WALLET_API_MAX_STREAMS: setting(integer(0), 2000, "Exports and live streams open at once; 0 is no limit."),
    WALLET_API_MAX_STREAMS_PER_CLIENT: setting(integer(0), 8, "The same, for one client."),
    WALLET_API_TRUST_PROXY: setting(
      flag,
      false,
      "Take the client from X-Forwarded-For. Only behind a proxy that appends the peer it saw.",
    ),
    WALLET_API_TRUSTED_PROXY_HOPS: setting(
      integer(0, 16),
      0,
      "Proxies in front: the client is so many entries from the right. Above 0 it turns trust on, unless WALLET_API_TRUST_PROXY is set to false.",
    ),
    WALLET_API_ALLOWED_ORIGINS: optional(origins, "Origins whose pages may call the API (CORS)."),
    WALLET_API_THREADS: setting(
      integer(1, 64),
      1,
      "Threads that share the port and the limits, on Linux. One for each core to use.",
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
    RELAY_GRPC_PORT: optional(port, "Its gRPC port, if it is to have one."),
  },
  Logs: {
    LOG_LEVEL: setting(oneOf("debug", "info", "warn", "error", "silent"), "info", "The least that is logged."),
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
