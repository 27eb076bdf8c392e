import type { Ingestion } from "../ingest/prepare.ts";
import { ChainNode } from "../node/pool/node.ts";
import type { DatabaseAddress } from "../store/connection.ts";
import { DatabaseRetry } from "../store/retry.ts";
import { Session } from "../store/session.ts";
import type { Context } from "./context.ts";

export function openIngestion(
  { settings, log, signal }: Context,
  address: DatabaseAddress,
  { urls, timeoutMs, maxBatch }: { urls: readonly string[]; timeoutMs: number; maxBatch: number },
): Ingestion & AsyncDisposable {
  const session = new Session(address, settings.INDEXER_DATABASE_TIMEOUT_MS);
  const options = { timeoutMs, maxBatch, publicRequestsPerSecond: settings.BLURT_RPC_PUBLIC_RPS, log };
  return {
    address,
    session,
    retry: new DatabaseRetry(log, signal),
    nodes: urls.map((url) => new ChainNode(url, options)),
    signal,
    log,
    [Symbol.asyncDispose]: () => session.close(),
  };
}
