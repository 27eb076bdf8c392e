-- What checks have seen of an account: see src/store/adjustments. The booked ledger does not depend on it.
create table account_checks (
  name text collate "C" primary key,
  checked_block integer not null,
  -- The build of the ledger that the observations were compared with.
  build integer not null,
  unexplained boolean not null,
  observations bytea not null,
  -- What the treasury gains by the differences laid on this account's proposal fees.
  fee_shares text
);
create index on account_checks (name) where unexplained;
create index on account_checks (name) where fee_shares is not null;

create table check_state (
  generation integer not null,
  -- Counts the commits of checks, so that a reader can tell that what it remembers still holds.
  changes bigint not null,
  swept_to text not null,
  swept_all boolean not null
);
create unique index on check_state ((true));
insert into check_state select 0, 0, '', exists (select from ledger_state where state like '%"whole":true%');

-- The checks that were booked become provisional observations, which stand until the account's next check.
create function varint(value integer) returns bytea language sql return (
  select decode(string_agg(lpad(to_hex(((value >> 7 * place) & 127) | ((place < 4)::integer << 7)), 2, '0'), '' order by place), 'hex')
  from generate_series(0, 4) place);
insert into account_checks
select account, max(block_num), 0, exists (select from ledger_accounts where name = account and corrected),
  string_agg(varint(block_num) || varint(agreed_block) || '\x01'::bytea || balances, '' order by block_num, id)
from ledger_checks where account <> 'null' group by account;
drop function varint;
drop table ledger_checks;

-- One row for each item of the lists that can grow without bound.
create table ledger_positions (
  -- When an escrow that lacks an approval is refunded.
  deadline bigint,
  list smallint not null,
  account text collate "C" not null,
  key text collate "C" not null,
  value text not null,
  primary key (account, list, key)
);
create index on ledger_positions (deadline) where deadline is not null;

-- Entries are packed anew, so the ledger is built again from the stored facts.
truncate ledger_accounts, ledger_pages, ledger_keys, ledger_blocks;
alter table ledger_accounts drop column corrected, add column last_block integer not null;
update projections set version = 3, epoch = epoch + 1, rewind_to = case when height > 0 then 0 else rewind_to end
where name = 'ledger';
