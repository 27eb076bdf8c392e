import type { LimitOptions } from "../api/limits/limits.ts";
import type { HistoryOptions } from "../queries/history/history.ts";
import { VERSION } from "../runtime/version.ts";
import type { Settings } from "./schema.ts";

export function historyOptions(settings: Settings): HistoryOptions {
  return {
    defaultLimit: settings.WALLET_API_DEFAULT_LIMIT,
    maxLimit: settings.WALLET_API_MAX_LIMIT,
    maxRangeDays: settings.WALLET_API_MAX_RANGE_DAYS,
    allowPartial: settings.WALLET_API_ALLOW_PARTIAL,
  };
}

export function limitOptions(settings: Settings): LimitOptions {
  return {
    requestsPerSecond: settings.WALLET_API_RATE_RPS,
    burst: settings.WALLET_API_RATE_BURST,
    maxInFlight: settings.WALLET_API_MAX_INFLIGHT,
    deadlineMs: settings.WALLET_API_REQUEST_TIMEOUT_MS,
    proxyHops: proxyHops(settings),
    maxStreams: settings.WALLET_API_MAX_STREAMS,
    maxStreamsPerClient: settings.WALLET_API_MAX_STREAMS_PER_CLIENT,
  };
}

/** What the config service tells. Its message is the allowlist: a setting that has no field there is dropped. */
export function publishedSettings(settings: Settings) {
  return {
    ...historyOptions(settings),
    ...limitOptions(settings),
    version: VERSION,
    nodeUrlCount: settings.BLURT_RPC_URL?.length ?? 0,
    statementTimeoutMs: settings.WALLET_API_STATEMENT_TIMEOUT_MS,
    threads: settings.WALLET_API_THREADS,
    modules: settings.WALLET_API_ENABLE_DATABASE ? ["config", "database"] : ["config"],
  };
}

/** Either setting turns trust on, unless the other expressly turns it off. */
function proxyHops({ WALLET_API_TRUST_PROXY: trust, WALLET_API_TRUSTED_PROXY_HOPS: hops, given }: Settings): number {
  if (trust) return Math.max(1, hops);
  return given.has("WALLET_API_TRUST_PROXY") ? 0 : hops;
}
