import type { BenchDatabase } from "./cluster.ts";
import { checkRows, checkSums } from "./digest.ts";
import { command, type Nodes, type Run, run } from "./processes.ts";

export interface Load extends Run {
  events: number;
  eventsPerSecond: number;
}

/** Runs the real command, and checks what it stored. */
export async function backfill(
  database: BenchDatabase,
  nodes: Nodes,
  blocks: number,
  env: Record<string, string | number> = {},
): Promise<Load> {
  const settings = { ...database.env, BACKFILL_RPC_URLS: nodes.url, BACKFILL_END_BLOCK: blocks, ...env };
  const finished = await run(command("backfill"), settings);
  const expected = await nodes.expected(blocks);
  await Promise.all([checkRows(database.sql, "wallet_events", expected), checkSums(database.sql)]);
  return { ...finished, events: expected.events, eventsPerSecond: expected.events / finished.seconds };
}
