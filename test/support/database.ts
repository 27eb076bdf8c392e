import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { joinCluster } from "../../src/embedded-postgres/cluster.ts";
import { createLogger } from "../../src/runtime/log.ts";
import { openPool } from "../../src/store/connection.ts";
import { migrate } from "../../src/store/migrate.ts";
import { provisionDatabase, ROLE_NAMES } from "../../src/store/roles.ts";
import { afterTest } from "./cleanup.ts";
import { until } from "./tools.ts";

let started = null;
let databases = 0;

async function startCluster() {
  const dataDirectory = mkdtempSync(join(tmpdir(), "wallet-tests-"));
  const log = createLogger("info", process.stderr);
  const serverSettings = { fsync: "off", shared_buffers: "64MB", max_connections: "200" };
  const cluster = await joinCluster({ dataDirectory, mayInstall: true, log, serverSettings });
  const superuser = { path: join(cluster.socketDirectory, ".s.PGSQL.5432"), user: "postgres" };
  await provisionDatabase(superuser, "unmigrated");
  await provisionDatabase(superuser, "migrated");
  await migrate({ ...superuser, database: "migrated", user: ROLE_NAMES.writer });
  const admin = openPool({ ...superuser, database: "postgres" }, { max: 1, session: {} });
  return { ...cluster, dataDirectory, superuser, admin };
}

export async function stopCluster() {
  if (!started) return;
  const { admin, leave, dataDirectory } = await started;
  started = null;
  await admin.end();
  await leave();
  rmSync(dataDirectory, { recursive: true, force: true });
}

/** A new database on a real server that all tests share. `sql` is a superuser's connection to it. */
export async function createDatabase({ template = "migrated", onDone = afterTest } = {}) {
  started ??= startCluster();
  const { admin, superuser, socketDirectory } = await started;
  const database = `test_${++databases}`;
  await admin`create database ${admin(database)} template ${admin(template)}`;
  const sql = openPool({ ...superuser, database }, { max: 2, session: {} });
  onDone(async () => {
    await sql.end({ timeout: 0 });
    await admin`drop database ${admin(database)} with (force)`;
  });
  const address = (user) => ({ path: superuser.path, database, user });
  const url = (user) => `postgres://${user}@localhost:5432/${database}?host=${socketDirectory}`;
  return {
    name: database,
    sql,
    socketDirectory,
    superuser: address("postgres"),
    writer: address(ROLE_NAMES.writer),
    reader: address(ROLE_NAMES.reader),
    env: { INDEXER_DATABASE_URL: url(ROLE_NAMES.writer), API_DATABASE_URL: url(ROLE_NAMES.reader) },
  };
}

/** Ends the shared server with this signal; its watchdog starts it again. */
export async function signalServer({ socketDirectory }, signal) {
  const pid = Number.parseInt(await Bun.file(join(socketDirectory, "postmaster.pid")).text(), 10);
  process.kill(pid, signal);
  const { admin } = await started;
  await until(async () => {
    const now = await Bun.file(join(socketDirectory, "postmaster.pid"))
      .text()
      .catch(() => "");
    return Number.parseInt(now, 10) !== pid && /ready/.test(now) && admin`select`.catch(() => false);
  });
}

export async function checkpointOf({ sql }) {
  return (await sql`select checkpoint from indexer_state`)[0].checkpoint;
}

export async function runsOf({ sql }) {
  return [...(await sql`select first_block, last_block from block_runs order by 1`.values())];
}

/** All that is stored, by name, so that two databases with the same history compare equal. */
export async function contentsOf(database) {
  const { sql } = database;
  const events = await sql`select * from wallet_events order by block_num, block_seq`;
  // Which streams are summed depends on what was ever stored, so the sums are held to the events instead.
  const wrongSums = await sql`
    with stored as (select stream, day::bigint, count::bigint, amount, vesting_amount from daily_rewards), added as (
      select stream, unix_time(seconds) / 86400, count(*), coalesce(sum(amount), 0), coalesce(sum(vesting_amount), 0)
      from wallet_operation_events join summed_streams using (stream) group by 1, 2
    )
    (table stored except table added) union all (table added except table stored) order by 1, 2, 3, 4, 5`;
  const [{ times }] = await sql`
    select md5(string_agg(time_of_block(block)::text, ',' order by block)) as times
    from block_runs, generate_series(first_block, last_block) block`;
  const counts = await sql`select hour::text, op_type, count from hourly_counts order by 1, 2`;
  return { events: [...events], wrongSums: [...wrongSums], counts: [...counts], runs: await runsOf(database), times };
}
