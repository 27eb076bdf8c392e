import { openPool } from "../../src/store/connection.ts";
import { migrate } from "../../src/store/migrate.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { figure, heading } from "../support/report.ts";

const RELEASED_DUMP = new URL("../../test/fixtures/schema-2/dump.sql.gz", import.meta.url);
const ACCOUNTS = 50_000;

// Ten events a block: six curation rewards, an author reward, a claim, and both sides of a transfer.
// A few accounts have most of the events.
const fill = (events: number): string => `
  truncate wallet_operation_events, accounts, daily_rewards, block_keys restart identity;
  insert into accounts (name) select 'user-' || n from generate_series(1, ${ACCOUNTS}) n;
  select setseed(0);
  insert into wallet_operation_events
  select
    timestamptz '2020-07-04Z' + block * interval '3 seconds', block, seq, 1 + floor(${ACCOUNTS} * random() ^ 3),
    case when seq < 6 then 14 when seq = 6 then 13 when seq = 7 then 11 else 1 end,
    case when seq < 6 then 6 when seq = 6 then 5 when seq = 7 then 7 else seq - 7 end,
    case when seq < 7 then seq + 1 end, case when seq >= 7 then least(seq - 7, 1) end, case when seq >= 7 then 0 end,
    case when seq >= 8 then 1 + floor(${ACCOUNTS} * random() ^ 3) end,
    case when seq < 7 then 1 + floor(${ACCOUNTS} * random() ^ 3) end,
    null,
    case when seq >= 6 then round((random() * 1000)::numeric, 3) end,
    case when seq < 8 then random() * 1000 end,
    case when seq >= 7 then substring(sha256(int8send(block::bigint * 2 + (seq > 7)::integer)) for 20) end,
    case when seq >= 8 then convert_to(left(md5(block::text), block % 33), 'UTF8') end,
    case when seq < 7 then convert_to('a-post-about-' || left(md5(block::text), 8 + block % 24), 'UTF8') end
  from (select n / 10 + 1 as block, n % 10 as seq from generate_series(0, ${events - 1}) n) place;
  analyze`;

export async function migration(cluster: BenchCluster, events = 10_000_000): Promise<void> {
  heading(`Migrating ${events.toLocaleString("en")} events from schema 2`);
  await using database = await cluster.createDatabase({ migrated: false });
  const writer = openPool(database.writer, { max: 1, session: {} });
  const dump = Buffer.from(Bun.gunzipSync(await Bun.file(RELEASED_DUMP).bytes())).toString();
  await writer.unsafe(dump).finally(() => writer.end());
  await database.sql.unsafe(fill(events));
  await database.sql`checkpoint`;
  const before = await database.bytes();

  const startedAt = performance.now();
  await migrate(database.writer);
  figure("migration", (performance.now() - startedAt) / 1000, "s");
  const [{ count }] = await database.sql`select count(*)::integer from wallet_operation_events`;
  if (count !== events) throw new Error(`the migration left ${count} of ${events} events`);
  figure("disk before", before / events, "B/event");
  figure("disk after", (await database.bytes()) / events, "B/event");
}
