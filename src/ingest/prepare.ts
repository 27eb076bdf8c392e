import { ChainPoll } from "../node/pool/identity.ts";
import type { ChainNode } from "../node/pool/node.ts";
import type { Logger } from "../runtime/log.ts";
import type { DatabaseAddress } from "../store/connection.ts";
import { bindChain, readCoverage } from "../store/coverage.ts";
import { type MigrationListener, migrate } from "../store/migrate.ts";
import type { DatabaseRetry } from "../store/retry.ts";
import type { Session } from "../store/session.ts";

/** What every writer works with. */
export interface Ingestion {
  address: DatabaseAddress;
  session: Session;
  retry: DatabaseRetry;
  nodes: readonly ChainNode[];
  signal: AbortSignal;
  log: Logger;
  onMigration?: MigrationListener;
}

export async function migrateStore({ address, session, retry, signal, log, onMigration }: Ingestion): Promise<void> {
  await retry.run(() => migrate(address, session.timeoutMs, { log, signal, onMigration }));
}

/** Migrates, waits until the database and the nodes agree on a chain, and returns its id. `onKnown` gets a stored id at once. */
export async function prepareStore(
  ingestion: Ingestion,
  onNoNode?: (waitedMs: number) => void,
  onKnown?: (chainId: string) => void,
): Promise<string> {
  const { session, retry, nodes, signal } = ingestion;
  await migrateStore(ingestion);
  const poll = new ChainPoll(nodes, signal);
  const startedAt = Date.now();
  while (true) {
    const { chainId: stored } = await retry.run(() => session.run(readCoverage));
    if (stored) onKnown?.(stored);
    const chainId = await poll.identify(stored ?? undefined);
    if (chainId && chainId === (await retry.run(() => session.run((sql) => bindChain(sql, chainId))))) return chainId;
    onNoNode?.(Date.now() - startedAt);
    signal.throwIfAborted();
  }
}
