import { routeProbes } from "../../test/support/routes.ts";
import type { BenchDatabase } from "./cluster.ts";
import { startApi } from "./processes.ts";
import { figure } from "./report.ts";

const STATEMENT_TIMEOUT_MS = 5000;

async function scansOfEvents({ sql }: BenchDatabase): Promise<number> {
  // A backend reports its counts as it exits, or once it has been idle for a while.
  await sql`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid() and backend_type = 'client backend'`;
  await sql`select pg_stat_force_next_flush()`;
  return Number(
    (await sql`select seq_scan from pg_stat_user_tables where relname = 'wallet_operation_events'`)[0].seq_scan,
  );
}

/** Calls every route of the API once, cold, on the largest account and the widest range. */
export async function probeRoutes(database: BenchDatabase, nodeUrl: string, name: string): Promise<void> {
  const [{ id, height }] = await database.sql`
    select trx_id as id, (select height from projections where name = 'seal') from wallet_events where trx_id is not null limit 1`;
  const probes = routeProbes({ id, height, segmentBlocks: 1200, block: 9999 });
  const scansBefore = await scansOfEvents(database);
  let slowest = { path: "", ms: 0 };
  {
    await using api = await startApi({
      ...database.env,
      BLURT_RPC_URL: nodeUrl,
      WALLET_API_ENABLE_CONFIG: 1,
      WALLET_API_ENABLE_DATABASE: 1,
    });
    for (const { path, send, fields } of probes.filter(({ isStream }) => !isStream)) {
      const startedAt = performance.now();
      const response = await send(api.url);
      const answer = await response.json();
      // Fields that are empty are left out, and which those are depends on the chain.
      if (response.status !== 200 || !(fields[0] in answer)) throw new Error(`${path}: ${JSON.stringify(answer)}`);
      if (performance.now() - startedAt > slowest.ms) slowest = { path, ms: performance.now() - startedAt };
    }
  }
  figure(`slowest route (${slowest.path}), ${name}`, slowest.ms, "ms", { atMost: STATEMENT_TIMEOUT_MS });
  const scans = (await scansOfEvents(database)) - scansBefore;
  if (scans > 0) throw new Error(`the routes scanned the events table ${scans} times`);
}
