-- The balances that the last hour has replaced, so that every page of a ranking can be of the first page's edition.
-- An edition is a block number, and below it 20 bits that count the refreshes at that block.
create table earlier_balances (like account_balances including generated, since_edition bigint not null, replaced_edition bigint not null);
create index on earlier_balances (replaced_edition);
alter table account_balances add column since_edition bigint not null default 0;

delete from balances_state;
alter table balances_state add column edition bigint not null, add column oldest_edition bigint not null;
