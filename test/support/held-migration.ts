import { until } from "./tools.ts";

/** Holds a migration in a running statement, after the events are copied, until `release`. */
export async function holdMigration({ sql }) {
  await sql.unsafe(`
    create schema test;
    create table test.held as select;
    create function test.hold() returns event_trigger language plpgsql security definer as $$ begin
      while to_regclass('summed_streams') is not null and exists (select from test.held) loop perform pg_sleep(0.02); end loop;
    end $$;
    create event trigger hold on ddl_command_end when tag in ('CREATE TABLE') execute function test.hold()`);
  const backends = () =>
    sql`select pid from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`;
  return { reached: () => until(async () => (await backends())[0]?.pid), release: () => sql`delete from test.held` };
}
