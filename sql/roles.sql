-- Gives the current database to two roles without cluster powers. Run as a superuser; safe to run again.
do $$
declare
  name text;
  object record;
begin
  foreach name in array array['wallet_writer', 'wallet_api_reader'] loop
    if not exists (select from pg_roles where rolname = name) then
      execute format('create role %I', name);
    end if;
    execute format('alter role %I login nosuperuser nocreatedb nocreaterole noreplication nobypassrls', name);
  end loop;

  execute format('revoke all on database %I from public', current_database());
  execute format('grant connect on database %I to wallet_writer, wallet_api_reader', current_database());

  -- What an earlier, more powerful role created. Indexes and identity sequences follow their tables.
  for object in
    select 'table ' || oid::regclass as name from pg_class
    where relnamespace = 'public'::regnamespace and relkind in ('r', 'v')
      and not exists (select from pg_depend where objid = pg_class.oid and deptype = 'e')
    union all
    select 'function ' || oid::regprocedure from pg_proc
    where pronamespace = 'public'::regnamespace
      and not exists (select from pg_depend where objid = pg_proc.oid and deptype = 'e')
  loop
    execute format('alter %s owner to wallet_writer', object.name);
  end loop;
end
$$;

alter schema public owner to wallet_writer;
revoke all on schema public from public;
grant usage on schema public to wallet_api_reader;
grant select on all tables in schema public to wallet_api_reader;
alter default privileges for role wallet_writer in schema public grant select on tables to wallet_api_reader;

alter role wallet_api_reader set default_transaction_read_only = on;
alter role wallet_api_reader set statement_timeout = '5s';
