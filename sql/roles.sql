-- Gives the current database to two roles without cluster powers. Safe to run again.
-- Run as a superuser, or as the database's owner with CREATEROLE.
do $$
declare
  name text;
  power text;
  object record;
begin
  foreach name in array array['wallet_writer', 'wallet_api_reader'] loop
    if not exists (select from pg_roles where rolname = name) then
      execute format('create role %I', name);
    end if;
    execute format('alter role %I login', name);
    -- Only those that it has: even to name one takes that power.
    for power in
      select word from pg_roles, lateral (values
        ('superuser', rolsuper), ('createdb', rolcreatedb), ('createrole', rolcreaterole),
        ('replication', rolreplication), ('bypassrls', rolbypassrls)) powers (word, held)
      where rolname = name and held
    loop
      execute format('alter role %I no%s', name, power);
    end loop;
  end loop;

  -- Only a member may hand objects to a role. Membership also lets the owner dump and restore them.
  if not pg_has_role('wallet_writer', 'usage') then
    grant wallet_writer to current_user;
  end if;
  alter schema public owner to wallet_writer;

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

revoke all on schema public from public;
grant usage on schema public to wallet_api_reader;
grant select on all tables in schema public to wallet_api_reader;
alter default privileges for role wallet_writer in schema public grant select on tables to wallet_api_reader;

alter role wallet_api_reader set default_transaction_read_only = on;
alter role wallet_api_reader set statement_timeout = '5s';
