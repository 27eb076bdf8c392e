-- Creates the two roles with their passwords, and gives them the database, new or existing. For psql, as a superuser
-- or as the database's owner with CREATEROLE:
--   WALLET_WRITER_PASSWORD=... WALLET_API_READER_PASSWORD=... psql -d wallet -f sql/provision.sql
-- Run it again to change the passwords.
\set ON_ERROR_STOP on

begin;

-- The server may log any statement, and only a superuser can stop that. So the passwords travel as data, in hex.
create temporary table passwords (role text, hex text) on commit drop;
\copy passwords from program 'printf "wallet_writer,"; printf %s "$WALLET_WRITER_PASSWORD" | od -An -vtx1 | tr -d " \n"' csv
\copy passwords from program 'printf "wallet_api_reader,"; printf %s "$WALLET_API_READER_PASSWORD" | od -An -vtx1 | tr -d " \n"' csv

\ir roles.sql

do $$
declare
  given record;
begin
  for given in select role, convert_from(decode(hex, 'hex'), 'UTF8') as password from passwords loop
    if given.password is null then
      raise 'set WALLET_WRITER_PASSWORD and WALLET_API_READER_PASSWORD in the environment';
    end if;
    execute format('alter role %I password %L', given.role, given.password);
  end loop;
exception when others then
  -- Anew, since the first error's context quotes the statement.
  raise '%', sqlerrm;
end
$$;

commit;
