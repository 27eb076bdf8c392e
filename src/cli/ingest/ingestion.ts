import type { Settings } from "../../config/schema.ts";
import type { Ingestion } from "../../ingest/prepare.ts";
import { ChainNode } from "../../node/pool/node.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { DatabaseRetry } from "../../store/retry.ts";
import { Session } from "../../store/session.ts";
import type { Context } from "../context.ts";

export interface NodeChoice {
  urls: readonly string[];
  timeoutMs: number;
  maxBatch: number;
}

/** Plain data, so that a Worker can make the same nodes. */
export function nodeOptions(settings: Settings, choice: NodeChoice) {
  return { ...choice, publicRequestsPerSecond: settings.BLURT_RPC_PUBLIC_RPS };
}

export function openIngestion(
  { settings, log, signal, onMigration }: Context,
  address: DatabaseAddress,
  choice: NodeChoice,
): Ingestion & AsyncDisposable {
  const session = new Session(address, settings.INDEXER_DATABASE_TIMEOUT_MS);
  const { urls, ...options } = nodeOptions(settings, choice);
  return {
    address,
    session,
    retry: new DatabaseRetry(log, signal),
    nodes: urls.map((url) => new ChainNode(url, { ...options, log })),
    signal,
    log,
    onMigration,
    [Symbol.asyncDispose]: () => session.close(),
  };
}
