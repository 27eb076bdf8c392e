-- The balances that the last hour has replaced, so that every page of a ranking can be of the first page's block.
create table earlier_balances (like account_balances including generated, since_block integer not null, replaced_block integer not null);
create index on earlier_balances (replaced_block);
alter table account_balances add column since_block integer not null default 0;

-- The lowest block whose balances are still known.
delete from balances_state;
alter table balances_state add column oldest_block integer not null;
