import { Registry } from "prom-client";
import type { CounterMemory } from "../../api/limits/counters.ts";
import { Limits } from "../../api/limits/limits.ts";
import { Outcomes } from "../../api/outcomes.ts";
import type { ApiParts } from "../../api/parts.ts";
import { serveApi } from "../../api/server.ts";
import { rpcMethodsOf } from "../../api/v2/rpc-method.ts";
import { apiServices } from "../../api/v2/services/index.ts";
import { historyOptions, limitOptions, publishedSettings } from "../../config/limits.ts";
import type { Settings } from "../../config/schema.ts";
import { HeadWatch } from "../../node/pool/head-watch.ts";
import { createQueries } from "../../queries/queries.ts";
import { Feed } from "../../queries/streams/feed.ts";
import { Streams } from "../../queries/streams/streams.ts";
import { FatalError } from "../../runtime/errors.ts";
import type { ListenAddress } from "../../runtime/listen.ts";
import type { Logger } from "../../runtime/log.ts";
import { OutageLog } from "../../runtime/outage.ts";
import { type DatabaseAddress, describeDatabaseError, kindOfDatabaseError } from "../../store/connection.ts";
import { Reader } from "../../store/read/reader.ts";

/** Plain data, so that a Worker can be given it. */
export interface InstanceSetup {
  settings: Settings;
  database: DatabaseAddress;
  address: ListenAddress;
  counters: CounterMemory;
}

export interface ApiInstance extends AsyncDisposable {
  url: string;
  parts: ApiParts;
  reader: Reader;
  registry: Registry;
  /** Comes before a listener drains, which an open stream would hold up. */
  endStreams(): void;
}

/** One thread's API: its pool, its rules and its listener. */
export async function openInstance(
  { settings, database, address, counters }: InstanceSetup,
  log: Logger,
): Promise<ApiInstance> {
  await using opened = new AsyncDisposableStack();
  const outage = new OutageLog(log, "the database is working again");
  const onFault = (error: unknown): void =>
    outage.fail(kindOfDatabaseError(error), describeDatabaseError(error), "error");
  const reader = opened.use(
    new Reader(database, {
      maxConnections: Math.max(1, Math.floor(settings.WALLET_API_DB_MAX_CONNS / settings.WALLET_API_THREADS)),
      statementTimeoutMs: settings.WALLET_API_STATEMENT_TIMEOUT_MS,
      onAnswer: () => outage.recover(),
    }),
  );
  const heads = opened.use(new HeadWatch(settings.BLURT_RPC_URL ?? [], settings.BLURT_RPC_TIMEOUT_MS));
  const registry = new Registry();
  const guards = { limits: new Limits(limitOptions(settings), counters), outcomes: new Outcomes(registry, onFault) };
  const closing = new AbortController();
  const streams = new Streams(
    reader,
    new Feed(reader, onFault),
    async (chainId) => (await heads.head(chainId))?.head,
    (signal, work) => guards.limits.step(signal, work),
    closing.signal,
    onFault,
  );
  const cacheBytes = Math.ceil((settings.WALLET_API_CACHE_MB * 1e6) / settings.WALLET_API_THREADS);
  const queries = createQueries(reader, heads, streams, { ...historyOptions(settings), cacheBytes });
  const config = settings.WALLET_API_ENABLE_CONFIG ? publishedSettings(settings) : undefined;
  const rpcs = rpcMethodsOf(apiServices(queries, { config, database: settings.WALLET_API_ENABLE_DATABASE }), guards);
  const parts: ApiParts = { queries, rpcs, ...guards };

  // A schema that is too new is final. Anything else may mend, and each request finds out for itself.
  await reader.checkSchema().catch((error) => {
    if (error instanceof FatalError) throw error;
    onFault(error);
  });
  const { url } = opened.use(serveApi(address, parts, settings.WALLET_API_ALLOWED_ORIGINS ?? []));
  const endStreams = (): void => closing.abort();
  opened.defer(endStreams);
  const owned = opened.move();
  return { url, parts, reader, registry, endStreams, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
