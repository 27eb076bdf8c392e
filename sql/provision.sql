-- Creates the two roles with their passwords, and gives them the database, new or existing. For psql, as a superuser:
--   WALLET_WRITER_PASSWORD=... WALLET_API_READER_PASSWORD=... psql -d wallet -f sql/provision.sql
-- Run it again to change the passwords.
\set ON_ERROR_STOP on
\encoding UTF8
\set writer_password ''
\set reader_password ''
\getenv writer_password WALLET_WRITER_PASSWORD
\getenv reader_password WALLET_API_READER_PASSWORD

-- Keeps the passwords out of the server's log.
set log_statement = none;
set log_min_duration_statement = -1;
set log_min_error_statement = panic;

select :'writer_password' = '' or :'reader_password' = '' as missing \gset
\if :missing
  do $$ begin raise 'set WALLET_WRITER_PASSWORD and WALLET_API_READER_PASSWORD in the environment'; end $$;
\endif

begin;
\ir roles.sql
alter role wallet_writer password :'writer_password';
alter role wallet_api_reader password :'reader_password';
commit;
