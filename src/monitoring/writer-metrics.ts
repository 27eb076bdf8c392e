import { Counter, Gauge, Registry } from "prom-client";
import type { TailProgress } from "../ingest/tail/progress.ts";
import type { ChainNode } from "../node/pool/node.ts";
import { FAULT_KINDS } from "../node/rpc/fault.ts";
import type { Written } from "../store/write/writer.ts";

/** This process's own counts, as they stand now. */
export function writerMetrics(writers: readonly Written[], nodes: readonly ChainNode[]): Registry {
  const registry = new Registry();
  const counter = (name: string, help: string, labelNames: string[] = []): Counter =>
    new Counter({ name, help, labelNames, registers: [registry] });
  const total = (what: keyof Written): number => writers.reduce((sum, stored) => sum + stored[what], 0);
  counter("wallet_written_blocks_total", "Blocks that this process has stored.").inc(total("blocks"));
  counter("wallet_written_events_total", "Events that this process has stored.").inc(total("events"));
  const requests = counter("wallet_node_requests_total", "Requests sent to a node.", ["node"]);
  const faults = counter("wallet_node_faults_total", "A node's faults, by kind.", ["node", "kind"]);
  const undoubled = counter("wallet_node_undoubled_blocks_total", "Doubled blocks repaired on the way in.", ["node"]);
  for (const { endpoint, totals } of nodes) {
    const node = endpoint.name;
    requests.inc({ node }, totals.requests);
    undoubled.inc({ node }, totals.undoubled);
    // From zero, so that a rule sees the first fault as an increase.
    for (const kind of FAULT_KINDS) faults.inc({ node, kind }, totals.faults.get(kind) ?? 0);
  }
  return registry;
}

export function tailMetrics(progress: TailProgress | undefined, keepsLedger: boolean): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, value: number): void =>
    new Gauge({ name, help, registers: [registry] }).set(value);
  gauge("wallet_ledger_enabled", "Whether this indexer keeps the ledger.", keepsLedger ? 1 : 0);
  if (!progress) return registry;
  gauge("wallet_head_block", "The node's head.", progress.headBlock);
  gauge(
    "wallet_lag_blocks",
    "The node's head less the tail's checkpoint.",
    Math.max(0, progress.headBlock - progress.indexedBlock),
  );
  gauge("wallet_stalled_seconds", "Time since the tail last got anywhere.", progress.stalledMs / 1000);
  new Counter({ name: "wallet_forks_total", help: "Forks undone.", registers: [registry] }).inc(progress.forks);
  return registry;
}
